"""Clears a surveyed page's distinct destinations, and makes records only of the links to those that are in doubt."""

from collections.abc import Iterator

import msgspec

from link_harvest.audit.check.contacts import contact_fault
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.links import LinkChecker
from link_harvest.model.documents import Survey, SurveyedReferences
from link_harvest.model.records import Occurrence
from link_harvest.page.resolver import Resolver
from link_harvest.store.facts import StoredDocument

_decode_references = msgspec.msgpack.Decoder(SurveyedReferences).decode
_SOME_TEXT = "…"  # a page is surveyed only if each of its links has a text


def doubts_about(page_id: int, survey: Survey, context: RunContext, links: LinkChecker) -> set[str]:
    """Returns the URLs, and the references of other schemes, that may have a finding. `LinkChecker` judges those.

    Also notes the pages that this one leads to.
    """
    doubts = set(filter(contact_fault, survey.other_schemes))
    destination, linked, fragments = links.destination, links.linked, context.fragments
    own_id = context.twins.get(page_id, page_id)
    for url, count in survey.links.items():
        to = destination(url)
        if count and to.page_id != own_id:
            linked.add(to.page_id)
        if to.is_suspect:
            doubts.add(url)
        elif to.document_id and url in survey.fragments:
            for name in fragments.lacking(to.document_id, survey.fragments[url]):
                is_plain = not to.is_external and to.fragment is None and "=" not in name
                if not is_plain or fragments.status(to.document_id, name, None) != "fine":
                    doubts.add(url)
    doubts.update([url for url in survey.embedded if destination(url).is_web_page])
    return doubts


def records_in_doubt(page: StoredDocument, survey: Survey, doubts: set[str]) -> Iterator[tuple[int, Occurrence]]:
    """Yields each with its index among the page's records. They have no text, and only serve to be judged."""
    references = _decode_references(survey.references)
    targets = {target for target, url in references.urls.items() if url in doubts}
    resolver = Resolver(page.facts.base_url, page.url, page.facts.encoding)
    for index, href in enumerate(references.hrefs):
        if href.partition("#")[0] in targets or (href in doubts and href in survey.other_schemes):
            kind, element, attribute = references.resources.get(index, ("link", "a", "href"))
            record = Occurrence.unexplained(href, kind, element, attribute, references.lines[index])
            record.anchor = _SOME_TEXT
            record.resolved_url, record.internal, record.syntax = resolver.resolve(href)
            yield index, record
