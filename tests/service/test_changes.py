"""A job of `changes` is the next one's OLD."""

from support.service import error_of
from support.watching import page, pages


def test_each_job_builds_on_the_last(service, serve):
    site = serve(pages())

    def finished(command, **body):
        job = service.submit(command, render="never", **body)
        service.ended(job)
        return job.rpartition("/")[2], service.get(job + "/result").json()

    first, _ = finished("check", target=site.url)
    site.routes["/a"] = page("a", title="Spam")
    second, result = finished("changes", old=first, new=site.url)
    assert [row["fields"] for row in result["pages"]] == [{"title": {"old": "A | Tides", "new": "Spam"}}]
    assert b"<ins>Spam</ins>" in service.get(f"/v1/jobs/{second}/result?output=html").content
    assert finished("changes", old=second, new=site.url)[1]["pages"] == []
    stored, again = finished("changes", old=first, new=second)
    assert again["pages"] == result["pages"]
    for body in ({"old": stored}, {"old": "site.db"}, {"old": first, "run": "site.db"}):
        assert error_of(service.post("/v1/changes", json=body | {"new": site.url})) == (400, "bad-request")
