import pytest
from msgspec.structs import replace

from benchmarks.load import Load
from benchmarks.page import update_page
from benchmarks.result import City, Figures, Result, Soak
from benchmarks.summary import as_markdown, targets
from service.errors import ConciergeError


def figures(p50_ms, turns_per_second):
    crowded = Load(2 * turns_per_second, 2.0, 50.0, 90.0, 0, cpu_seconds=3.0)
    return Figures(Load(500, 2.0, p50_ms, 9.0, 0), crowded, memory_mb=250.0, start_seconds=2.0)


RESULT = Result(
    machine="two cores",
    model="hred",
    clients=32,
    systems={"floor": figures(0.5, 1000), "hred": figures(4.0, 500), "rasa": figures(20.0, 50)},
    late_to_early=1.1,
    stages_ms={"understand": 3.0},
    soak=[Soak(0, 250.0), Soak(500, 410.0), Soak(1000, 255.0)],
    city=City(100_000, 16.0, 650.0, Load(100, 1.0, 5.0, 9.0, 0), Load(250, 1.0, 4.0, 9.0, 0)),
    operations_ms={"A reload": [120.4, 1300.0]},
)


def test_rounds_pool_their_totals_and_one_slow_round_does_not_move_a_percentile():
    rounds = [
        Load(100, 1.0, 2.0, 5.0, 0, 1.0),
        Load(10, 1.0, 90.0, 99.0, 0, 0.5),
        Load(190, 1.0, 1.0, 4.0, 0, 3.0),
    ]
    pooled = Load.pooled(rounds)
    assert (pooled.p50_ms, pooled.p99_ms, pooled.turns_per_second, pooled.cores) == (2.0, 5.0, 100, 1.5)


def test_each_target_is_worked_out_and_judged():
    assert [(target.measured, target.is_met) for target in targets(RESULT)] == [
        *((5, True), (10, True)),  # beside Rasa
        *((1.1, True), (2, True), (410, False), (1.02, True)),
        *((16, False), (650, True), (2.5, False)),  # in the city
    ]


def test_nothing_is_said_of_rasa_unless_it_was_run():
    without = replace(RESULT, systems={name: RESULT.systems[name] for name in ("floor", "hred")})
    assert "rasa" not in as_markdown(without).lower()


def test_a_page_keeps_all_but_its_old_figures(tmp_path):
    page = tmp_path / "performance.md"
    page.write_text("Before\n<!-- figures -->\nstale\n<!-- figures -->\nAfter\n", "utf-8")
    update_page(page, as_markdown(RESULT))
    text = page.read_text("utf-8")
    assert text.startswith("Before\n<!-- figures -->\nMeasured on two cores.")
    assert text.endswith("| A reload | 120 | 1,300 |\n<!-- figures -->\nAfter\n")
    assert "56 processes at 60% load, with 84 cores and 14.3 GB" in text
    assert "| Throughput, over Rasa's | 10.0 | ≥8 | met |" in text
    assert "stale" not in text


def test_a_page_with_no_place_for_figures_is_refused(tmp_path):
    page = tmp_path / "performance.md"
    page.write_text("No marks", "utf-8")
    with pytest.raises(ConciergeError, match="twice"):
        update_page(page, as_markdown(RESULT))
