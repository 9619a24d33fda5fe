"""Loads every event of a MISP feed with PyMISP, and prints it as PyMISP would publish it. Arguments: feed URL, key."""
import json
import sys

import requests
from pymisp import MISPEvent, pymisp_json_default

url, key = sys.argv[1:]


def get(name):
    response = requests.get(f"{url}/{name}", headers={"Authorization": f"Bearer {key}"}, timeout=60)
    response.raise_for_status()
    return response.json()


manifest, events = {}, {}
for uuid in get("manifest.json"):
    event = MISPEvent()
    event.load(get(f"{uuid}.json"))
    manifest.update(event.manifest)
    events[uuid] = event.to_feed(with_meta=True)
json.dump({"manifest": manifest, "events": events}, sys.stdout, default=pymisp_json_default)
