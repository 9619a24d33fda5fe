"""Reads a server's first collection with taxii2-client. Arguments: discovery URL, password, and perhaps added_after."""
import json
import sys
import time

from taxii2client.v21 import Server, as_pages

url, password, *after = sys.argv[1:]
collection = Server(url, user="reader", password=password).default.collections[0]
began = time.perf_counter()
objects, last = [], None
for page in as_pages(collection.get_objects, per_request=1000, added_after=after):
    objects += page.get("objects", [])
    last = page.headers.get("X-TAXII-Date-Added-Last", last)
json.dump({"seconds": time.perf_counter() - began, "objects": objects, "last": last}, sys.stdout)
