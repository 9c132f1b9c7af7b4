from schemas.user_config import Retries


def test_the_pause_doubles_up_to_a_minute_unless_the_provider_asks_for_more():
    retries = Retries(attempts=5000)
    assert [retries.pause(attempt, None) for attempt in (1, 2, 6, 7, 5000)] == [1, 2, 32, 60, 60]
    assert [retries.pause(3, asked) for asked in (2, 90)] == [4, 90]
