"""How far a simulated user has got with finding one row and learning what it wants of it."""

from collections.abc import Collection, Mapping, Sequence

from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Ask, Browse, Browsing, Command, Constrain, Pick, Seek, Sort, Unheld
from service.schema import Anything, Constraint, Kind, Role, Shape, Value
from service.schema.constraints import exactly
from training.evaluation.simulation.goal import Task, admits, fits
from training.evaluation.simulation.intention import Intention
from training.evaluation.simulation.mentions import comparable

_MISSES = frozenset({Move.NOT_UNDERSTOOD, Move.OFF_TOPIC, Move.ENGLISH_ONLY, Move.ASK_MEANT, Move.EMERGENCY})
_ADMISSIONS = frozenset({Move.CANNOT_CHECK, Move.CANNOT_ANSWER, Move.QUOTE})
_NAMING = (Move.OFFER, Move.INFORM, Move.UNKNOWN, Move.OPEN, Move.CLOSED)

Wish = Constrain | Sort


class Search:
    """The user knows of a row only what a reply has said, and nothing of the agent's state."""

    def __init__(self, town: Town, task: Task) -> None:
        self.task = task
        self.row: Row | None = None
        self.answered: set[str] = set()
        self.told: set[Wish | Unheld] = set()
        self.is_last_choice = not task.first_try
        self._town, self._key = town, task.domain.key
        self._wishes = self._as_commands(task.first_try or task.wishes)
        self._untold: list[Command] = [*self._wishes]
        self._borne_out: set[Wish] = set()
        self._listed: list[Row] = []
        self._turned_down: set[str] = set()
        self._agent_asks: tuple[str, ...] = ()
        self._is_open = self._is_correcting = False

    @property
    def is_settled(self) -> bool:
        """Whether the user would take the row in hand."""
        is_wanted = self.row is not None and self.row.key not in self._turned_down
        return is_wanted and not self._untold and bool(self._turned_down or not self.task.wants_another)

    def intention(self) -> Intention | None:
        """Its wishes first, then an offer, then its questions. None when it has them all."""
        domain = self.task.domain
        unheld = [each for each in self.task.unheld if each not in self.told]
        questions = [Ask(self._key, key) for key in self.task.questions if key not in self.answered]
        asked = [
            each for each in self._wishes if isinstance(each, Constrain) and each.field in self._agent_asks
        ]
        wished = {each.field for each in self._wishes}
        free = [Constrain(self._key, key, Anything()) for key in domain.fields if key not in wished]
        framing: list[Command] = [] if self._is_open else [Seek(self._key)]
        needed: Sequence[Command]
        if self._untold or asked:
            needed = [each for each in asked if each in self._untold] or self._untold or asked
            framing += [each for each in unheld if not each.is_question]
        elif self._listed and not self.row:
            needed = [Pick(self._key, self._listed[-1].key)]
        elif not self.row:
            needed = [each for each in free if each.field in self._agent_asks]
            needed = needed or [Browse(self._key, Browsing.RECOMMEND)]
        elif not self.is_settled:
            self._turned_down.add(self.row.key)
            needed = [Browse(self._key, Browsing.MORE)]
        elif not (needed := [*questions] or unheld[-1:]):
            return None
        return Intention(
            domain,
            tuple(framing),
            tuple(needed),
            first=tuple(self._untold),
            is_correction=self._is_correcting,
        )

    def hear(self, said: Sequence[Command], acts: Sequence[Act], stated: Collection[Value]) -> None:
        """`stated` holds the values that the reply's text gives."""
        own = [act for act in acts if act.domain == self._key]
        searched = next((act for act in own if act.move in (Move.COUNT, Move.NO_MATCH)), None)
        fresh = [each for each in self._wishes if each in said]
        self.told.update(fresh)
        self._untold = [each for each in self._untold if each not in said]
        self._agent_asks = next((act.fields for act in own if act.move is Move.ASK_FIELD), ())
        self._is_open = bool(own) or (self._is_open and not any(act.domain for act in acts))
        if any(act.move is Move.ASK_DETAIL for act in own):  # it goes on with the row that was picked
            self._turn_to(next((row for row in self._listed if Pick(self._key, row.key) in said), self.row))
        self._hear_rows(own, stated)

        has_admitted = self._hear_admissions(said, acts)
        doubted = [
            each for each in self._wishes if each in self.told and self._is_belied(each, searched, own)
        ]
        if has_admitted or not own:
            doubted += [each for each in fresh if each not in self._borne_out]
        self._is_correcting = bool(doubted)
        self._untold += [each for each in dict.fromkeys(doubted) if each not in self._untold]
        if searched and (searched.move is Move.NO_MATCH or self.task.sort):
            self._widen(searched)
        if self._untold:
            self._listed = []

    def _as_commands(self, wishes: Mapping[str, Constraint]) -> list[Wish]:
        constraints = [Constrain(self._key, key, wish) for key, wish in wishes.items()]
        return [*constraints, *([self.task.sort] if self.task.sort else [])]

    def _hear_rows(self, acts: Sequence[Act], stated: Collection[Value]) -> None:
        for act in acts:
            rows = [row for key in act.rows if (row := self._town.row(key))]
            is_named = all(comparable(row.name) in stated for row in rows)
            if act.request and act.request.row and (not self.row or act.move is Move.READ_BACK):
                self._turn_to(self._town.row(act.request.row))
            elif act.move is Move.LIST and is_named:
                self._listed = [row for row in rows if row.key not in self._turned_down]
                self._turn_to(None)
            elif act.move in (Move.COUNT, Move.NO_MATCH) and not any(
                each.rows or each.request for each in acts
            ):
                self._turn_to(None)
            elif act.move in _NAMING and rows and (is_named or rows[0] == self.row):
                self._turn_to(rows[0])
                self.answered |= {key for key in act.fields if self._is_given(key, rows[0], act, stated)}

    def _turn_to(self, row: Row | None) -> None:
        if row != self.row:
            name = self.task.domain.name
            self.row, self.answered = row, {name.key} if row and name else set()

    def _is_given(self, key: str, row: Row, act: Act, stated: Collection[Value]) -> bool:
        if act.move is Move.UNKNOWN:
            return key not in row.facts
        field = self.task.domain.fields[key]
        values = (field.label,) if field.kind is Kind.FLAG else row.facts.get(key, ())
        return all(comparable(value) in stated for value in values)

    def _hear_admissions(self, said: Sequence[Command], acts: Sequence[Act]) -> bool:
        """Whether the reply owns up to more than the things that no table holds."""
        unheld = [each for each in said if isinstance(each, Unheld)]
        admitted = sum(len(act.texts) for act in acts if act.move in _ADMISSIONS)
        self.told.update(unheld)
        return any(act.move in _MISSES for act in acts) or admitted > len(unheld)

    def _is_belied(self, wish: Wish, searched: Act | None, acts: Sequence[Act]) -> bool:
        """Whether the reply shows a search or an offer that goes against the wish, or that leaves it out."""
        offer = next((act for act in acts if act.move is Move.OFFER), None)
        shown = {key for act in acts if act.move in (Move.OFFER, Move.INFORM) for key in act.fields}
        shown |= {self.task.domain.name.key} if self.task.domain.name else set()
        if isinstance(wish, Sort):
            if offer is None:
                return self.row is not None and wish not in self._borne_out
            order = offer.order
            is_met = bool(order and (order.field, order.is_descending) == (wish.field, wish.is_descending))
        elif searched:
            is_met = any(
                self._is_same(each, searched.wanted.get(each.field)) for each in self._readings(wish)
            )
        elif self.row and (seen := [each for each in self._readings(wish) if each.field in shown]):
            is_met = fits(self._town, self.row, {seen[0].field: seen[0].constraint})
        else:
            return offer is not None and wish not in self._borne_out
        (self._borne_out.add if is_met else self._borne_out.discard)(wish)
        return not is_met

    def _readings(self, wish: Constrain) -> list[Constrain]:
        """Where a row has both a fee and a price range, "free" may be said of either."""
        free = [
            Constrain(self._key, field.key, exactly(0.0 if field.kind is Kind.NUMBER else "free"))
            for field in self.task.domain.fields.values()
            if field.role is Role.PRICE
        ]
        return free if wish in free else [wish]

    def _is_same(self, wish: Constrain, other: Constraint | None) -> bool:
        """ "Not cheap" is the same as "moderate or expensive"."""
        if other is None or other == wish.constraint:
            return other is not None
        values = self._town.values(self._key, wish.field)
        if self.task.domain.fields[wish.field].kind in (Kind.DATE, Kind.TIME, Kind.HOURS):
            return False
        return all(admits(wish.constraint, value) == admits(other, value) for value in values)

    def _imagined(self, act: Act) -> list[str]:
        wishes = [wish for wish in self._wishes if isinstance(wish, Constrain)]
        meant = {each.field for wish in wishes for each in self._readings(wish)}
        return [key for key in act.wanted if key not in meant]

    def _widen(self, searched: Act) -> None:
        """Takes back what it never asked for and, if nothing matches, falls back on its second choice."""
        is_empty = searched.move is Move.NO_MATCH
        if is_empty and not self.is_last_choice:
            before, self._wishes = self._wishes, self._as_commands(self.task.wishes)
            self._untold = [each for each in self._wishes if each not in before or each in self._untold]
            self.is_last_choice, self._is_correcting = True, False
        lifted = [Constrain(self._key, key, Anything()) for key in self._imagined(searched)]
        self._untold += [each for each in lifted if each not in self._untold]
        if is_empty and not self._untold:
            self._untold = [*self._wishes]

    def insist(self) -> Command:
        """What brings the agent back to the row in hand."""
        domain = self.task.domain
        assert self.row
        if domain.shape is Shape.TIMETABLE or not domain.name:
            return Pick(self._key, self.row.key)
        return Constrain(self._key, domain.name.key, exactly(self.row.name))
