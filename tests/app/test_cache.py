from ontonet_service.cache import SizedCache


def test_the_least_recently_used_values_make_room_but_the_newest_always_stays():
    cache = SizedCache(10)
    cache.put("a", 1, size=4)
    cache.put("b", 2, size=4)
    cache.get("a")
    cache.put("c", 3, size=4)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]
    cache.put("d", 4, size=99)
    assert [cache.get(key) for key in "acd"] == [None, None, 4]
