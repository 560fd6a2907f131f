"""The Python API explains itself: to help(), to editors, to type checkers and in its errors."""

import inspect
import pickle
import pydoc
import subprocess
import sys
import typing

import pytest

import link_harvest
from link_harvest import api
from support.command import ROOT

NAMES = [name for name in link_harvest.__all__ if inspect.isfunction(vars(api).get(name))]


@pytest.mark.parametrize("owner", [link_harvest, link_harvest.Client, link_harvest.AsyncClient])
def test_every_keyword_has_a_type_a_default_and_a_meaning(owner):
    for function in [getattr(owner, name) for name in NAMES] + [owner.__init__] * inspect.isclass(owner):
        parameters = inspect.signature(function).parameters.values()
        assert not any(each.kind is each.VAR_KEYWORD for each in parameters)
        for each in (each for each in parameters if each.kind is each.KEYWORD_ONLY):
            assert each.empty not in (each.annotation, each.default)
            assert f"\n    {each.name}: " in function.__doc__


def test_help_has_the_defaults_of_the_call():
    assert "timeout_ms: int = 5000" in pydoc.plaintext.document(link_harvest.harvest)
    assert "timeout_ms: int = 20000" in pydoc.plaintext.document(link_harvest.check)


def test_the_async_methods_are_coroutine_functions_or_async_generators():
    methods = {name: getattr(link_harvest.AsyncClient, name) for name in NAMES}
    others = [name for name, method in methods.items() if not inspect.iscoroutinefunction(method)]
    assert "extract_many" in others
    assert all(name.endswith("_many") and inspect.isasyncgenfunction(methods[name]) for name in others)


def test_every_public_class_has_a_docstring_of_its_own():
    classes = filter(inspect.isclass, (getattr(link_harvest, name) for name in link_harvest.__all__))
    assert [kind.__name__ for kind in classes if not vars(kind).get("__doc__")] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": -1}, "max_depth=-1: must be 0 or more."),
        ({"render": "often"}, "render='often': must be one of"),
        ({"all": 1}, "all=1: must be true or false."),
        ({"resume": True}, "resume needs the run"),
    ],
)
def test_errors_name_keywords(options, message):
    with pytest.raises(link_harvest.UsageError) as raised:
        link_harvest.harvest(start=ROOT / "examples/site", **options)
    assert str(raised.value).startswith(message)
    assert "--" not in str(raised.value)


def test_a_function_imports_only_its_own_job_and_a_client_has_them_all():
    program = """
import pickle, sys, link_harvest
link_harvest.extract
assert not {"link_harvest.jobs.check", "link_harvest.jobs.compare"} & set(sys.modules)
assert pickle.load(sys.stdin.buffer).compare
"""
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps(link_harvest.Client), check=True)


def test_other_keywords_stand_out_in_errors_and_in_help():
    with pytest.raises(link_harvest.UsageError, match="Add cache=FILE"):
        link_harvest.check(ROOT / "examples/site", grace="3d")
    assert "diff: Print what `fix` would change" in link_harvest.check.__doc__


@pytest.mark.parametrize("folder", ["./my --fix notes", "{--fix} {} {0} %s", "a --no-css b --render never"])
def test_an_error_repeats_the_users_text_as_it_is(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(link_harvest.LinkHarvestError) as raised:
        link_harvest.check(folder)
    assert folder in str(raised.value)
    with pytest.raises(link_harvest.InputError) as raised:
        link_harvest.check(ROOT / "examples/site", sources=folder)
    assert str(raised.value).startswith(f"sources {folder} is not a folder.")


def test_an_error_from_a_response_names_keywords(serve):
    site = serve({"/": "<p>" + "long " * 100})
    with pytest.raises(link_harvest.StartError, match="raise max_page_bytes to read it"):
        link_harvest.harvest(start=site.url, max_page_bytes=50)
    with pytest.raises(link_harvest.PageTooLargeError, match=r"\(over 50 bytes\)\. Raise max_page_bytes to read it"):
        link_harvest.extract_all_links_from_url(site.url, max_page_bytes=50)


def test_the_functions_are_plain_code_with_hints_that_resolve():
    for name in NAMES:
        function = getattr(link_harvest, name)
        assert inspect.getsource(function).count(f"def {name}(") == 1
        assert typing.get_type_hints(function)


def test_the_generated_api_is_current():
    assert subprocess.run([sys.executable, ROOT / "scripts/signatures", "--check"], check=False).returncode == 0


def test_a_users_mypy_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    (tmp_path / "user.py").write_text("""
import link_harvest

async def main(options: link_harvest.CheckOptions) -> list[int | None]:
    async with link_harvest.AsyncClient(concurrency=2) as client:
        assert (await client.check("site", **options)).ok
        return [each.status async for result in client.extract_many(["a"], verify=True) for each in result.destinations]

with link_harvest.Client() as blocking:
    pages: int = blocking.harvest(start="site", max_depth=None).coverage.pages_read
    blocking.check("site", fail_on="sometimes")
link_harvest.extract("<p>", no_such_keyword=1)
""")
    mypy = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", tmp_path / "user.py"]
    printed = subprocess.run(mypy, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    assert [line.split(":")[1] for line in printed.splitlines() if ": error:" in line] == ["11", "12"], printed
