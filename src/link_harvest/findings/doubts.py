"""Says why a link was not judged."""

from link_harvest.model.sources import Doubt

# For each reason: what a finding says of one link, and what a summary says of several.
DOUBTS: dict[Doubt, tuple[str, str]] = {
    "template": ("It has an expression that only the build can evaluate.", "with a template expression"),
    "generated": ("The sources lack the target, but the build may make it.", "to what the build makes"),
    "redirect": ("The sources lack the target, but a redirect rule may serve it.", "to a redirect"),
    "outside": ("It leads out of this site, to one that may share its host.", "to a neighbouring site"),
    "setting": (
        "A setting, a plugin or a front-matter key may move URLs in a way that is not known.",
        "whose URL a setting or a plugin may change",
    ),
    "name": ("An extension or another project may define the name.", "to a name from elsewhere"),
    "generator": ("The rules of the file's generator are not known.", "that need an unknown generator's rules"),
    "inserted": ("The page lacks the id, but the build adds to the page.", "to an id that the build may add"),
    "code-host": ("It leads to a page of the code host, not to a file.", "to the code host's pages"),
    "script": ("The page lacks the id, but its scripts may make it.", "to an id that scripts may make"),
    "parameter": ("The page lacks the id, but was read without a parameter that may add it.", "to a page's variant"),
}
