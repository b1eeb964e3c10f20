"""Dates as people give them."""

from service.understanding.marks import dates
from service.understanding.marks.feasts import FEAST
from service.understanding.marks.lengths import LENGTHS
from service.understanding.marks.patterns import Family, Grip, Names
from service.understanding.marks.tokens import MONTHS, figures, ordinals, spelt

_NAMES: Names = {
    **LENGTHS,
    "FEAST": FEAST,
    "MONTH": set(MONTHS),
    "NTH": ordinals(1, 31) | ordinals(1, 31, "="),
    "NTH_IN_FIGURES": ordinals(1, 31),
    "NTH_IN_WORDS": ordinals(1, 31, "="),
    "PLAIN": figures(1, 31) | spelt(1, 31),
    "LATE": figures(13, 31),
    "FIGURE": figures(1, 31),
    "SHORT_YEAR": {f"{year:02}" for year in range(100)},
    # Not the tail of "12:30", and not the head of "7 pm" or "4 people".
    "APART": "(?<![colon dot slash])",
    "ALONE": "(?!COUNTED | MERIDIEM | [colon dot slash oclock ish] | of us)",
    "DAY": '(day: NTH | PLAIN (ALONE | (?=[dot slash] "#year")))',
    "YEAR": '((BY | ",")? [of in]? (year: WHICH_YEAR))?',
    "WHICH_YEAR": '["#year" "=many"] ALONE | "=20" SPELT_YEAR | "\'" SHORT_YEAR | [this next last] year',
    "ANY_YEAR": '["#year" "#4"] | SHORT_YEAR',
    "SPELT_YEAR": spelt(20, 29) | spelt(31, 39),  # "twenty thirty" is as likely a time
    "NAMED": '(THIS? WEEKDAY ["," "("]? [on the]{0,2} | the)?',
    "AFTERWARDS": '(","? on? WEEKDAY (?!","? the? (NTH | MONTH)) | "(" WEEKDAY ")")?',
    "BY": '[slash dot dash "-" "/"]',
    "ALIKE": '(?=slash . slash | dot . dot | dash . dash | "/" . "/")',  # "6.30-10" is two times
    "THIS": "[this next last past previous following coming upcoming]",
    "PART": "[morning afternoon evening lunchtime eve noon]",
    "WHICH_WEEK": "the? week after next | the? [this next last following previous] week",
    "WHICH_MONTH": "(month: MONTH | [the this next] month | the? following month)",
    "WORKING": "[working business] day | [weekday weekdays]",
}
DAYS = Family(
    _NAMES,
    (Grip.ALL, 'NAMED (year: "#year") BY (one: FIGURE) BY (two: FIGURE)', dates.in_figures),
    (
        Grip.ALL,
        "NAMED APART (one: FIGURE) ALIKE BY (two: FIGURE) BY (year: ANY_YEAR) (?![colon dot])",
        dates.in_figures,
    ),
    (Grip.ALL, "NAMED APART (one: FIGURE) slash (two: FIGURE) (?!COUNTED | hour) YEAR", dates.in_figures),
    (Grip.ALL, 'NAMED (one: FIGURE) "." (two: FIGURE) "." (year: "#year")', dates.in_figures),
    (Grip.ALL, '(year: "#year") (one: SHORT_YEAR) (two: SHORT_YEAR) ALONE', dates.in_figures),
    (Grip.ALL, 'APART (one: FIGURE) "-" (two: FIGURE) "-" (year: "#year")', dates.in_figures),
    (Grip.ALL, '"#5"', dates.compact),
    (Grip.NONE, "THIS? WEEKDAY (one: FIGURE) [dot dash] (two: FIGURE) ALONE", dates.fitting_figures),
    (Grip.NONE, "(?<=on) (one: FIGURE) [dot dash] (two: FIGURE) ALONE", dates.in_figures),
    (
        Grip.ALL,
        "NAMED APART (day: NTH | PLAIN) (BY | to | until) the? (last: NTH | PLAIN) of? MONTH YEAR",
        dates.within_month,
    ),
    (
        Grip.ALL,
        "MONTH DAY (BY | to | until) the? (last: NTH | PLAIN ALONE (?!of? MONTH)) YEAR",
        dates.within_month,
    ),
    (Grip.ALL, 'NAMED APART (day: NTH) (day? of | ["," "."])? MONTH YEAR AFTERWARDS', dates.named_month),
    (
        Grip.ALL,
        "NAMED APART (day: PLAIN) of? (?!may [i we be have not]) MONTH (?!the? NTH) YEAR AFTERWARDS",
        dates.named_month,
    ),
    (Grip.ALL, 'NAMED (?<!NTH) MONTH (","? the? (?=NTH) | the)? DAY YEAR AFTERWARDS', dates.named_month),
    (Grip.ALL, "NAMED (day: FIGURE) MONTH (year: SHORT_YEAR) ALONE", dates.unspaced),
    (Grip.ALL, '(year: "#year" | [this next] year) ","? on? MONTH DAY', dates.named_month),
    (Grip.ALL, '(year: "#year") (BY | ",") (day: FIGURE | NTH) of? MONTH', dates.named_month),
    (Grip.ALL, 'NAMED APART (day: FIGURE) "." MONTH (year: "#year")', dates.named_month),
    (Grip.ALL, "NAMED APART (day: FIGURE) [saint nd rd th] of? MONTH YEAR", dates.named_month),
    (Grip.ALL, "NAMED DAY day? [of in]? [this next the] month", dates.day_alone),
    (Grip.ALL, '(day: FIGURE) BY (year: "#year") MONTH', dates.named_month),
    (Grip.ALL, 'MONTH (year: "#year") BY (day: FIGURE)', dates.named_month),
    (
        Grip.ALL,
        "the? (nth: NTH | last) (WEEKDAY | day) [of in] WHICH_MONTH YEAR",
        dates.nth_of_month,
    ),
    (Grip.ALL, "the? (nth: NTH | last) weekend [of in] WHICH_MONTH YEAR", dates.weekend_of_month),
    (Grip.ALL, '[this next] month ","? on? (the | (?=NTH)) DAY (?!WEEKDAY)', dates.day_alone),
    (Grip.ALL, "WHICH_MONTH (nth: NTH | last) WEEKDAY", dates.nth_of_month),
    (Grip.ALL, "the? [start beginning end] of WHICH_MONTH YEAR", dates.nth_of_month),
    (Grip.ALL, 'the? (end | [last "=1th"] day) of [the this next] year', dates.edge_of_year),
    (Grip.ALL, "[in within] PLAIN (WORKING) time? | the? next (WORKING)", dates.working_days),
    (Grip.SPAN, "((this | the? same) [time day] | today) next [week month year]", dates.one_on),
    (Grip.ALL, "(count: PLAIN) WEEKDAY from now", dates.weeks_on),
    (Grip.ALL, 'THIS? WEEKDAY ","? (the | (?=NTH_IN_FIGURES)) DAY', dates.day_alone),
    (Grip.SPAN, 'the? (day: NTH_IN_FIGURES) (?!["=1" option choice floor])', dates.day_alone),
    (
        Grip.SPAN,
        "the (day: NTH_IN_WORDS) (?=STOP | [at for to until and or around in instead from if by then])",
        dates.day_alone,
    ),
    (Grip.ALL, "WEEKDAY (day: FIGURE) (?=at COUNT)", dates.fitting_day),
    (Grip.NONE, "WEEKDAY (day: LATE) ALONE", dates.fitting_day),
    (Grip.NONE, "((?<=on) the | the (?=FIGURE STOP)) (day: FIGURE) ALONE", dates.day_alone),
    (Grip.NONE, "APART (day: PLAIN) ALONE", dates.bare_day),
    (Grip.SPAN, "(feast: FEAST) day? YEAR", dates.on_feast),
    (
        Grip.ALL,
        '(WEEKDAY ","?)? [in within] ROUGHLY (length: LONG) time? (from [now today])? (on WEEKDAY)?',
        dates.from_today,
    ),
    (Grip.ALL, '(WEEKDAY ","?)? (length: LONG) (from now | hence | ago | time)', dates.from_today),
    (
        Grip.SPAN,
        '(WHICH_WEEK ","? on? | this? THIS)? WEEKDAY'
        '(after next | [of in ","]? WHICH_WEEK | [week fortnight] | next (?=STOP))?',
        dates.of_week,
    ),
    (
        Grip.SPAN,
        "((?<!COUNT) the? day [after before])? [today tonight tomorrow yesterday]"
        "| this PART | [this last] night",
        dates.named_day,
    ),
    (Grip.SPAN, "the day after next | overmorrow | tomorrow week", dates.after_tomorrow),
    (Grip.SPAN, "(length: LONG) later", dates.later),
    (Grip.SPAN, "after (length: LONG) (?=STOP)", dates.later),
    (Grip.SPAN, "the (length: day) after (?=STOP)", dates.later),
    (Grip.NONE, "SHORT later", dates.shortly),
    (Grip.SPAN, "(the | this? THIS)? weekend (after next)?", dates.weekend),
    (Grip.SPAN, "SOON | NOW", dates.of_moment),
    (Grip.SPAN, "(end of the? day | eod) (?![today tomorrow] | on? WEEKDAY)", dates.this_day),
)

# Whole months and weeks. They are read only where their words are no part of a date.
MONTH_SPANS = Family(
    _NAMES,
    (
        Grip.SPAN,
        "((?<=[in during throughout for]) | [this next]) (?!may [i we be have not]) MONTH YEAR",
        dates.whole_month,
    ),
    (Grip.SPAN, '(?<![slash dot dash]) MONTH (year: "#year")', dates.whole_month),
    (Grip.SPAN, "[this next] month", dates.whole_month),
)
WEEK_SPANS = Family(_NAMES, (Grip.SPAN, "[this next] week | the week after next", dates.whole_week))
