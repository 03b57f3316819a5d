from ontonet.transfer import transfer_functions
from tests.app.samples import sqlite_only


@sqlite_only
def test_the_listing_is_the_whole_catalogue(client):
    listed = {entry["name"]: entry for entry in client.get("/api/v1/functions").json()["items"]}
    assert list(listed) == list(transfer_functions())
    assert (listed["gaussian"]["family"], listed["gaussian"]["local"]) == ("radial", True)
    assert (listed["tanh"]["parameter_count"], listed["tanh"]["local"]) == ("N + 1", False)
