"""A host's health moves between its states by pure transitions, and its monitor obeys them."""

import asyncio

from link_harvest.retrieve import monitor
from link_harvest.retrieve.health import HostHealth
from link_harvest.retrieve.monitor import HostMonitor
from link_harvest.retrieve.response import Response


def attempts(health, count, now=0, **response):
    for number in range(count):
        health = health.after_attempt(Response(f"http://a.example/{number}", **response), now, had_failed=False)
    return health


def test_the_site_is_probed_after_four_failures_in_a_row_or_one_timeout():
    site = HostHealth(is_site=True)
    assert [attempts(site, count, status=502).state for count in (3, 4)] == ["up", "probing"]
    assert attempts(attempts(attempts(site, 3, status=502), 1, status=404), 3, status=502).state == "up"
    assert attempts(site, 1, error="timeout").after_probe(1, has_worked=True).state == "up"


def test_one_outage_is_waited_out_for_75_seconds():
    paused = HostHealth(is_site=True).probing(100).after_probe(101, has_worked=False)
    assert [paused.after_probe(now, has_worked=False).state for now in (174, 175)] == ["paused", "stopped"]
    assert paused.after_probe(174, has_worked=True).state == "up"


def test_all_outages_together_are_waited_out_for_ten_minutes():
    health = HostHealth(is_site=True)
    for _ in range(9):
        health = health.probing(0).after_probe(1, has_worked=False).after_probe(65, has_worked=True)
    paused = health.probing(0).after_probe(1, has_worked=False)
    assert [paused.after_probe(now, has_worked=False).state for now in (14, 15)] == ["paused", "stopped"]


def test_another_host_is_given_up_only_if_it_hangs_on_five_urls_and_the_probe():
    other = HostHealth(is_site=False)
    assert attempts(other, 9, status=502).state == attempts(other, 4, error="timeout").state == "up"
    probing = attempts(other, 5, error="timeout")
    assert [probing.after_probe(1, has_worked=worked).state for worked in (True, False)] == ["up", "stopped"]
    assert attempts(probing, 1, status=200).after_probe(1, has_worked=False).state == "up"


def test_a_url_that_brings_the_site_down_each_time_is_sent_three_times(monkeypatch):
    monkeypatch.setattr(monitor, "FIRST_PROBE_DELAY_SECONDS", 0)
    sent, probes = [], []

    async def probe():
        probes.append(None)
        return len(probes) % 2 == 0

    async def send(note):
        sent.append(Response("http://a.example/", error="timeout") if len(sent) < 9 else Response("", 200))
        note(sent[-1])
        return sent[-1]

    response = asyncio.run(HostMonitor(probe, is_site=True).request("http://a.example/", send))
    assert (response.error, len(sent)) == ("timeout", 3)
