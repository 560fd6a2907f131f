"""Reads the config file of MkDocs, with those that it inherits from, or that of its successor Zensical."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from link_harvest.page.markdown.front_matter import explained_yaml_errors
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.paths import absolute
from link_harvest.text.files import read_text

if TYPE_CHECKING:
    import yaml

# Stands for the directory of the page that is being built.
PAGE_DIRECTORY = "$page_dir"


class MkDocsConfig:
    def __init__(self, file: Path | None) -> None:
        self.files: dict[Path, Settings] = {}  # each before the one that it inherits from
        while file and file not in self.files:
            self.files[file] = own = _read(file)
            file = absolute(file.parent / own.text("INHERIT")) if own.text("INHERIT") else None
        values: Any = {}
        for each in reversed(self.files.values()):
            values = _merged(values, each.values)
        self.settings = settings = Settings(values)
        # A plugin may be there several times.
        self.instances = [(name.rpartition("/")[2], each) for name, each in _plugins(settings)]
        self.plugins = dict(self.instances)
        self.extensions = {
            name.removeprefix("markdown.extensions."): each
            for name, each in _flattened(settings.named_sections("markdown_extensions")).items()
        }

    def file_with(self, key: str) -> Path | None:
        """Returns the file whose value for a key counts."""
        return next((file for file, each in self.files.items() if key in each), None)


def _read(file: Path) -> Settings:
    if file.suffix == ".toml":
        whole = Settings(read_data(file))
        return whole.section("project") if "project" in whole else whole
    return _parse(read_text(file, "the config file"))


@lru_cache(maxsize=4)  # each translation may inherit from the same file
def _parse(text: str) -> Settings:
    import yaml

    with explained_yaml_errors():
        return Settings(yaml.load(text, _loader()))


@cache
def _loader() -> "type[yaml.BaseLoader]":
    """Makes only texts, lists and mappings. A variable of the environment has its default, if there is one."""
    import yaml

    class Loader(yaml.BaseLoader):
        pass

    def variable(loader: Any, node: yaml.Node) -> Any:
        has_default = isinstance(node, yaml.SequenceNode) and len(node.value) > 1
        return loader.construct_object(node.value[-1], deep=True) if has_default else COMPUTED

    def python(loader: Any, name: str, node: yaml.Node) -> Any:
        arguments = loader.construct_mapping(node, deep=True) if isinstance(node, yaml.MappingNode) else {}
        return {"python": name.partition(":")[2], **arguments}

    Loader.add_constructor("!ENV", variable)
    Loader.add_constructor("!relative", lambda _, node: str(node.value) or PAGE_DIRECTORY)
    Loader.add_multi_constructor("tag:yaml.org,2002:python/", python)
    return Loader


def _merged(parent: Any, child: Any) -> Any:
    if not (isinstance(parent, dict) and isinstance(child, dict)):
        return child
    return parent | {key: _merged(parent.get(key), value) for key, value in child.items()}


def _plugins(settings: Settings) -> list[tuple[str, Settings]]:
    listed = settings.get("plugins")
    entries = (Settings({"plugins": each}) for each in (listed if isinstance(listed, list) else [listed]))
    plugins = [pair for each in entries for pair in each.named_sections("plugins").items()]
    return plugins + [pair for name, each in plugins if name.endswith("group") for pair in _plugins(each)]


def _flattened(extensions: dict[str, Settings]) -> dict[str, Settings]:
    """In TOML the dots in an extension's name make tables."""
    flat: dict[str, Settings] = {}
    for name, options in extensions.items():
        if name in ("pymdownx", "pymdownx.blocks", "zensical", "zensical.extensions"):
            flat |= _flattened({f"{name}.{key}": options.section(key) for key in options.values})
        else:
            flat[name] = options
    return flat
