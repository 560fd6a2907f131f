"""All that a program may rely on, as a set of lines: public names, keywords, flags, JSON keys and SQL columns."""

import inspect
import json
import sqlite3
from contextlib import closing

import link_harvest
from link_harvest.cli.commands import SUMMARIES, command_spec
from link_harvest.report.schemas import OUTPUT_TYPES, published_schema
from link_harvest.store.schema import SCHEMA


def surface():
    return {*_python(), *_flags(), *_json_keys(), *_sql_columns()}


def _python():
    for name in link_harvest.__all__:
        value = getattr(link_harvest, name)
        yield f"python {name}"
        if inspect.isfunction(value):
            yield from (f"python {name}({parameter})" for parameter in _parameters(value))
        elif inspect.isclass(value) and not issubclass(value, Exception | dict):
            yield from (f"python {name}.{member}" for member in dir(value) if not member.startswith("_"))


def _parameters(function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        yield f"{parameter.name}=" if parameter.kind is parameter.KEYWORD_ONLY else f"{position}:{parameter.name}"


def _flags():
    for name in SUMMARIES:
        for field in command_spec(name).command.flags().values():
            default = "" if field.name == "user_agent" else f" default={json.dumps(field.option.default)}"
            yield f"flag {name} {field.flag}{default}"
            yield from (f"flag {name} {field.flag} {choice}" for choice in field.choices)


def _json_keys():
    for command in OUTPUT_TYPES:
        for name, definition in published_schema(command)["$defs"].items():
            yield from (f"json {name}.{key}" for key in definition["properties"])


def _sql_columns():
    with closing(sqlite3.connect(":memory:")) as sql:
        sql.executescript(SCHEMA)
        for view in ("pages", "observations", "destinations"):
            yield from (f"sql {view}.{column[0]}" for column in sql.execute(f"SELECT * FROM {view}").description)
