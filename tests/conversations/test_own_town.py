"""Conversations in a small town whose files are as an operator would write them."""

from pathlib import Path

import pytest

from service.cli.conversations.run import run_script
from service.cli.conversations.script import read_script
from service.database import load_town
from tests.conversations.misread import one_by_one

FILES = {
    "cafes.csv": """name,cuisine,opening_hours,lat,lon
Bean There,coffee_shop,Mo-Fr 07:00-16:00,54.230,-0.411
Gull's Rest,ice_cream,Th-Su 10:00-20:00,54.236,-0.398
Crumbs,cake,Mo-We 09:00-19:00,54.220,-0.420
""",
    "attractions.csv": """Name,Category,Adult ticket,Child ticket,Parking,lat,lon
Saltby Abbey,historic site,£9.50,free,yes,54.240,-0.419
Lifeboat Museum,museum,free,free,no,54.235,-0.397
Old Gaol Museum,museum,£7,£3,no,54.231,-0.410
Saltby Aquarium,aquarium,£12,£8,yes,54.237,-0.397
""",
    "dentists.csv": """Practice,Emergency appointments,Opening hours
Castle Dental,yes,Tu-Fr 09:00-17:00
Quay Smiles,yes,Mo-Sa 09:00-13:00
Abbey Dental,no,Mo-Fr 09:00-18:00
""",
    "campsites.csv": """Name,Type,Price per night,Shows films
Cliff Top,Tents,£0,yes
Low Meadow,Tents,£12,no
The Dunes,Caravans,£20,no
""",
    "town.toml": '[domains.dentist]\nbooking = ["date", "time"]\n',
    "faq.csv": "name,question,answer\n,Where can I park in town?,The main car park is on Castle Street.\n",
}
SCRIPT = read_script(Path(__file__).parent / "own_town" / "talk.yaml")


@pytest.fixture(scope="module")
def there(agent, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saltby")
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    return agent.in_town(load_town(folder))


@pytest.mark.parametrize(("script", "model"), one_by_one(SCRIPT))
def test_conversation(there, script, model):
    assert not "\n".join(map(str, run_script(script, there, model)))
