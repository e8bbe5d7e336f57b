from satori.core.backoff import Backoff


def test_the_wait_doubles_up_to_the_longest_and_starts_again_after_a_reset():
    backoff = Backoff(10, 50)
    assert not backoff.is_waiting
    assert [backoff.fail() for _ in range(5)] == [10, 20, 40, 50, 50]
    assert backoff.is_waiting
    assert 49 < backoff.seconds_left <= 50
    backoff.reset()
    assert (backoff.is_waiting, backoff.failures, backoff.fail()) == (False, 0, 10)


def test_a_wait_that_the_other_side_asks_for_lengthens_only_that_one():
    backoff = Backoff(1, 30)
    assert [backoff.fail(at_least=60), backoff.fail()] == [60, 2]


def test_a_try_is_due_only_once_a_failures_wait_is_over():
    over, waiting = Backoff(0), Backoff(60)
    assert not over.is_due
    over.fail()
    waiting.fail()
    assert (over.is_due, waiting.is_due) == (True, False)
