import shutil

import pytest
from typer.testing import CliRunner

from service.cli.app import app
from service.database import FaqEntry, load_town, town_folder
from service.errors import ConciergeError
from service.schema import Kind
from tests.database.towns import lay_out

FILES = {
    "pois.csv": "name,amenity,owner,phone\nDa Ugo,restaurant,Hidden Owner,1\nTap,bar;pub,Hidden Too,2\n",
    "salons.csv": "Salon,Ward,Takings\nSnip,Old Town,hidden 9\n",
    "town.toml": """
        name = "Berkeley"
        timezone = "America/Los_Angeles"
        locale = "en-us"
        contact = "510 555 0100"
        [domains.restaurant]
        file = "pois.csv"
        where = { amenity = "restaurant" }
        private = ["Owner"]
        [domains.pub]
        file = "pois.csv"
        where = { amenity = ["pub", "biergarten"] }
        [domains.hairdresser]
        file = "salons.csv"
        name = "Salon"
        words = ["salon"]
        booking = ["date", "time", "person"]
        fields.takings.kind = "private"
        [domains.hairdresser.fields.district]
        column = "Ward"
        kind = "choice"
        words = ["patch"]
        aliases = { "old town" = ["historic centre"] }
    """,
}


def run_check(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False).output


def whole(town):
    parts = ((domain, *domain.fields.values(), *town.rows(key)[:50]) for key, domain in town.schema.items())
    return "\n".join(repr(each) for part in parts for each in part)


def test_every_setting_is_applied(town_of):
    town = town_of(FILES)
    assert (town.name, town.timezone.key, town.locale) == ("Berkeley", "America/Los_Angeles", "en_US")
    assert {key: [row.name for row in town.rows(key)] for key in town.schema} == {
        "restaurant": ["Da Ugo"],
        "pub": ["Tap"],
        "hairdresser": ["Snip"],
    }
    salon = town.schema["hairdresser"]
    district = salon.fields["district"]
    assert (list(salon.details), salon.words[0], salon.booked) == (
        ["date", "time", "person"],
        "salon",
        "appointment",
    )
    assert (district.kind, district.aliases) == (Kind.CHOICE, {"Old Town": ("historic centre",)})
    assert {"patch", "district"} <= set(district.words)
    assert town.rows("hairdresser")[0].record == {"Salon": "Snip", "Ward": "Old Town"}
    assert (bool(town.schema["restaurant"].details), bool(town.schema["pub"].details)) == (True, False)


def test_a_private_column_is_nowhere_in_the_town_even_for_a_domain_that_shares_the_file(town_of):
    assert "hidden" not in whole(town_of(FILES)).lower()


def test_private_columns_make_no_address_position_or_multiwoz_fact(town_of):
    town = town_of(
        {
            "homes.csv": "name,addr:street,lat,lon\nA,Hidden Lane,52.1,0.1\n",
            "hotel_db.json": [{"name": "b", "phone": "hidden"}],
            "town.toml": 'domains.home.private = ["addr:street", "lat"]\ndomains.hotel.private = ["phone"]',
        }
    )
    assert "hidden" not in whole(town).lower()
    assert town.rows("home")[0].position is None


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("name = Fenton", r"town.toml: .*line 1"),
        ('timezon = "UTC"', "`timezon` is not a setting; the settings here are name, timezone"),
        ('timezone = "Mars/Base"', '`timezone` "Mars/Base" is no zone'),
        ('locale = "en_GB"\nregion = "Kent"', "is no region; choose from ENG, NIR"),
        ('locale = "english"', "is no locale"),
        ('domains.inn.booking = ["shoe size"]', r"\[domains.inn\] .*choose from date, time"),
        ('domains.inn.fields.area.kind = "secret"', r"\[domains.inn.fields.area\] .*choose from choice"),
        ('domains.inn.fields.area.unit = "km"', "`unit` needs one {}"),
        ('domains.inn.fields.area.kind = "number"', 'row 2, column "area": expected a number'),
        ('domains.inn.private = ["aera"]', 'no column "aera"; did you mean "area"'),
        ('domains.inn.private = ["name"]', "cannot be private"),
        ('domains.inn.where = { area = "south" }', 'no row has "south"'),
        ('domains.inn.file = "in.csv"', 'no file "in.csv"'),
        ("[domains.zoo]", "needs a `file`"),
    ],
)
def test_a_mistake_is_named(town_of, config, message):
    with pytest.raises(ConciergeError, match=message):
        town_of({"inns.csv": "name,area\nA,north\n", "town.toml": config})


def test_the_faq_keeps_its_words_and_drops_what_is_of_no_known_venue(town_of, caplog):
    faq = 'Name,Question,Answer\nTHE  OAK,Cots?,"Yes,  two.\nAsk."\n,Market?,Fridays.\nElm,Cots?,No.\n'
    town = town_of({"inns.csv": "name\nThe Oak\n", "faq.csv": faq})
    assert town.faq == (FaqEntry("The Oak", "Cots?", "Yes,  two.\nAsk."), FaqEntry("", "Market?", "Fridays."))
    assert 'row 4, column "Name": skipped, as nothing is called "Elm"' in caplog.text


def test_check_shows_fields_what_was_skipped_and_messages(folder_of):
    output = " ".join(
        run_check(folder_of(FILES | {"gyms.csv": "id,name,sauna\n1,Lift,yes\n2,,no\n"})).split()
    )
    for expected in (
        "district choice area the area is 1 Old Town",
        "sauna flag with sauna 1 yes",
        "API clients also see: id",
        "Private: takings",
        "skipped 1 of the gyms",
        "Which gyms have sauna?",
    ):
        assert expected in output
    assert "hidden" not in output.lower()


@pytest.mark.parametrize("name", ["written here", "sample", "berkeley", "rome", "trafford", "bart"])
def test_what_check_writes_gives_the_same_town(folder_of, tmp_path, name):
    if name == "sample":
        folder = shutil.copytree(town_folder(name), tmp_path / name)
    else:
        old = {"hotel_db.json": [{"name": "Oak", "stars": "3"}]}
        folder = folder_of(FILES | old) if name == "written here" else lay_out(name, tmp_path)
    before, config = load_town(folder), (folder / "town.toml").read_bytes()
    run_check(folder, "--write")
    assert whole(load_town(folder)) == whole(before)
    assert (folder / "town.toml.1.bak").read_bytes() == config != (folder / "town.toml").read_bytes()


def test_check_says_which_hours_it_did_not_understand(folder_of):
    output = run_check(folder_of({"gyms.csv": "name,hours\nLift,Tue-Sat 9am-5pm\nPush,by appointment\n"}))
    assert 'Hours understood in full: 1 of 2\n    not "by appointment"' in output


def test_what_is_written_has_roles_and_holds_no_guessed_number_to_its_kind(folder_of):
    folder = folder_of({"camps.csv": "name,pitch\n" + "".join(f"Camp {n},£{n}\n" for n in range(1, 6))})
    run_check(folder, "--write")
    assert 'role = "price"' in (folder / "town.toml").read_text()
    with (folder / "camps.csv").open("a") as file:
        file.write("Camp 6,thirty\n")
    assert load_town(folder).values("camp", "pitch") == (1, 2, 3, 4, 5)
