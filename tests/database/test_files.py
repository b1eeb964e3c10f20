import csv
import io
import os

import pytest
import xlsxwriter

from service.database import budget, fingerprint, load_town
from service.database.formats import files
from service.errors import ConciergeError
from tests.database.test_gtfs import zipped

TABLE = [
    ["name", "cuisine", "price", "stars", "wheelchair", "phone", "lat", "lon"],
    ["Café Noël", "french;bistro", "£12.50", "3.5", "yes", "01632 960001", "52.2", "0.12"],
    ["Salt, Smoke", "seafood", "£8.00", "4", "no", "", "52.3", "0.13"],
]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


def as_csv(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*cells):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("Cover").write("A1", "Our cafés")
        sheet = book.add_worksheet("Cafés")
        sheet.write("B1", "Cafés of Fenton")
        typed = {"3.5": 3.5, "4": 4, "yes": True, "no": False, "52.2": 52.2}
        for number, row in enumerate(TABLE, 2):
            sheet.write_row(number, 1, [typed.get(cell, cell) for cell in row])
        for cell in cells:
            sheet.write(cell, "stray")
    return content.getvalue()


def as_geojson(record):
    properties = {key: value for key, value in record.items() if key not in ("lat", "lon")}
    point = {"type": "Point", "coordinates": [float(record["lon"]), float(record["lat"])]}
    return {"type": "Feature", "properties": properties, "geometry": point}


def summary(town):
    fields = [(field.key, field.kind, field.unit) for field in town.schema["cafe"].fields.values()]
    return fields, [(row.key, row.facts, row.position) for row in town.rows("cafe")]


def full_width(text):
    return text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000, 0xA3: 0xFFE1})


WIDE_TABLE = [list(map(full_width, row)) for row in TABLE]
SAVED = {
    "full-width": ("cafes.csv", as_csv(WIDE_TABLE)),
    "full-width commas": ("cafes.csv", as_csv(WIDE_TABLE, delimiter=full_width(","))),
    "full-width json": ("cafes.json", [dict(zip(WIDE_TABLE[0], row, strict=True)) for row in WIDE_TABLE[1:]]),
    "semicolons": ("cafes.csv", as_csv(delimiter=";")),
    "decimal commas": ("cafes.csv", as_csv(delimiter=";").replace(".", ",")),
    "tabs": ("cafes.tsv", as_csv(delimiter="\t")),
    "windows": ("cafes.csv", as_csv().encode("cp1252")),
    "byte-order mark": ("cafes.csv", as_csv().encode("utf-8-sig")),
    "utf-16": ("cafes.csv", as_csv(delimiter="\t").encode("utf-16")),
    "title": ("cafes.csv", "Cafés of Fenton, 2026\n\n" + as_csv() + "\nSource: the council\n"),
    "empty rows": ("Cafes (1).CSV", as_csv([[""] * 8, *TABLE[:2], [], [""] * 8, TABLE[2]])),
    "index column": (
        "cafes.csv",
        as_csv([[label, *row] for label, row in zip(["", 0, 1], TABLE, strict=True)]),
    ),
    "other words": (
        "cafes.csv",
        as_csv().replace("yes", "TRUE").replace(",,", ",N/A,").replace("3.5", "3.5 stars"),
    ),
    "xlsx": ("cafes.xlsx", as_xlsx()),
    "json": ("cafes.json", [RECORDS[0] | {"cuisine": ["french", "bistro"], "wheelchair": True}, RECORDS[1]]),
    "wrapped json": ("cafes.json", {"count": 2, "results": RECORDS}),
    "geojson": ("cafes.geojson", {"type": "FeatureCollection", "features": [*map(as_geojson, RECORDS)]}),
}


def test_a_clean_file(town_of):
    row = town_of({"cafes.csv": as_csv()}).rows("cafe")[0]
    assert (row.name, row.record, row.position) == ("Café Noël", RECORDS[0], (52.2, 0.12))
    assert [row.facts[key] for key in ("cuisine", "price", "stars")] == [
        ("french", "bistro"),
        (12.5,),
        (3.5,),
    ]


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_same_town(town_of, way):
    name, content = SAVED[way]
    assert summary(town_of({name: content})) == summary(town_of({"cafes.csv": as_csv()}))


def test_an_answer_from_overpass(town_of):
    way = {"type": "way", "id": 7, "center": {"lat": 1.5, "lon": 2.5}, "nodes": [1], "tags": {"name": "Tap"}}
    [row] = town_of({"bars.json": {"version": 0.6, "elements": [way, {"type": "node", "id": 1}]}}).rows("bar")
    assert (row.name, row.position) == ("Tap", (1.5, 2.5))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "inns.csv",
            "Inns\nname,stars\nA,3\n\nB,four\n",
            r'inns.csv, row 5, column "stars": expected a number',
        ),
        ("inns.csv", "name;size\nA;3,5\nB;1.200\n", r'row 3, column "size": .* between thousands'),
        ("inns.csv", "name;seats\nA;40\nB;1.200\n", r'row 3, column "seats": .* between thousands'),
        ("inns.csv", "name,lat,lon\nA,152.2,0.1\n", r'row 2, column "lat": expected degrees'),
        ("inns.csv", "name,phone\nA,4.41632E+11\n", r'row 2, column "phone": .* as text'),
        (
            "inns.csv",
            "name,area\nA,north\nB, Ltd,south\n",
            r'row 3, column 3: "south" is past the last heading',
        ),
        ("inns.csv", 'name,area\n"A,north\nB,south\n', r"row 2: .*quotation mark"),
        ("inns.csv", "colour,area\nred,north\n", r'no column is known to name the rows; it has "colour"'),
        ("inns.csv", "name,area\n", "has no rows"),
        ("inns.csv", "", "is empty"),
        (
            "inns.csv",
            b"name,price\nCaf\xe9 No\xebl,\xa312\nOak\x81,3\n",
            "row 3: a character here is damaged",
        ),
        ("inns.csv", "name\nCafé\nOak\n".encode() + b"No\xebl\n", "row 4: a character here is damaged"),
        ("inns.json", '[{"name": "A",}]', "not valid JSON.*line 1"),
        ("inns.json", '[{"name": "A", "name": "B"}]', 'row 1, column "name": given twice'),
        ("inns.json", '[{"name": "A"}, {"name": "\\ud83d"}]', "row 2, .* half a character"),
        ("inns.json", ["A"], "row 1: expected fields"),
        ("inns.xlsx", "name\nA\n", "is damaged, or is not a .xlsx file"),
        ("inns.xlsx", as_xlsx("XFD1000000"), "as far as column XFD and row 1000000"),
        ("inns.xlsx", as_xlsx("AW999001"), "as far as column AW and row 999001"),
        ("notes.txt", "name\nA\n", "holds no town"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_place(town_of, name, content, message):
    with pytest.raises(ConciergeError, match=message):
        town_of({name: content})


def test_a_file_past_the_limit_is_refused_unread(folder_of):
    folder = folder_of({"inns.csv": "name\nA\n"})
    os.truncate(folder / "inns.csv", 2**36)
    with pytest.raises(ConciergeError, match=r"too large for a server with 1 GB .* memory_gb = 2"):
        load_town(folder)


@pytest.mark.parametrize(
    "content",
    [
        {"inns.csv": "name\n" + "Oak\n" * 5000},
        {"inns.csv": "name\n" + "Oak\n" * 2000, "bars.csv": "name\n" + "Tap\n" * 2000},
        {"inns.csv": "name,cuisine\nOak," + ";".join(map(str, range(9000)))},
        {"inns.json": [{"name": "Oak", "shape": [[]] * 30_000}]},
        {"inns.xlsx": as_xlsx("Z9000")},
        {
            "feed.zip": zipped(
                frequencies="trip_id,start_time,end_time,headway_secs\nshuttle,0:00:00,9:00:00,1"
            )
        },
    ],
    ids=lambda content: " ".join(content),
)
def test_the_limit_is_on_the_whole_towns_memory_and_can_be_raised(town_of, monkeypatch, content):
    monkeypatch.setattr(budget, "_SERVER", 2**30 - 2**22)
    with pytest.raises(ConciergeError, match="too large for a server"):
        town_of(content)
    if "inns.xlsx" not in content:
        assert town_of(content | {"town.toml": "memory_gb = 2"}).schema


def test_a_name_costs_more_than_other_text_since_messages_are_searched_for_it(town_of, monkeypatch):
    monkeypatch.setattr(budget, "_SERVER", 2**30 - 2**22)
    rows = "".join(f"Inn {number},{number} {'Long Lane ' * 10}\n" for number in range(600))
    assert len(town_of({"inns.csv": f"name,address\n{rows}"}).rows("inn")) == 600
    with pytest.raises(ConciergeError, match="too large for a server"):
        town_of({"inns.csv": f"address,name\n{rows}"})


def test_a_zip_that_unpacks_past_the_limit_is_refused(town_of, monkeypatch):
    monkeypatch.setattr(files, "MAX_ZIP_BYTES", 2**20)
    with pytest.raises(ConciergeError, match="unpacks to 3 MB"):
        town_of({"feed.zip": zipped(shapes=" " * 3 * 2**20)})


def test_the_fingerprint_follows_the_files_and_not_a_spreadsheets_lock(folder_of):
    folder = folder_of({"inns.csv": "name\nA\n"})
    before = fingerprint(folder)
    (folder / "~$inns.xlsx").touch()
    assert fingerprint(folder) == before
    (folder / "inns.csv").write_text("name\nAB\n")
    assert fingerprint(folder) != before


def test_a_value_in_capitals_and_degrees_with_an_exponent(town_of):
    town = town_of({"cafes.csv": "name,area,lat,lon\nAsh,HARBOUR,5.2E+01,0.1\nElm,Harbour,52.5,0.1\n"})
    assert list(town.values("cafe", "area")) == ["Harbour"]
    assert town.rows("cafe")[0].position == (52, 0.1)


def test_rows_of_a_workbook_are_counted_from_its_top(town_of):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["name", "stars"], ["Oak", 3], ["Elm", "four"]], 3):
            sheet.write_row(number, 2, row)
    with pytest.raises(ConciergeError, match='row 6, column "stars"'):
        town_of({"inns.xlsx": content.getvalue()})
