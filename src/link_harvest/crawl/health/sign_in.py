"""Tells from a start and its links that the crawl is not signed in, where no earlier page can prove it."""

from link_harvest import urls
from link_harvest.assess.assessment import assess_response, stand_in_of
from link_harvest.crawl.health.symptoms import FEW, Observation
from link_harvest.page.policies.accounts import is_authorization_request, is_sign_in_url
from link_harvest.store.facts import Target


def ends_at_sign_in(start: Observation) -> bool:
    """A start that names a sign-in route was meant to be read, unless it is nothing but the form."""
    facts = start.hop.page.facts if start.hop.page else None
    if facts and facts.wall == "sign-in":
        return True
    if is_sign_in_url(start.url):
        return False
    if facts is None:
        return is_sign_in_url(start.last_url)
    return (
        stand_in_of(start.hop.response.url, facts) == "sign-in"
        or is_authorization_request(start.last_url)
        or bool(
            facts.forwards_to and facts.forwards_to.startswith(urls.WEB_SCHEMES) and is_sign_in_url(facts.forwards_to)
        )
        or bool(start.sampled and ends_at_sign_in(start.sampled))
    )


def links_of_expired_session(links: list[Target]) -> list[Target]:
    """Returns those of a start's links that lead to a sign-in, if they are too many for a private corner."""
    links = [link for link in links if not is_sign_in_url(link.url)]
    walled = [link for link in links if _leads_to_sign_in(link)]
    return walled if len(walled) >= FEW and 2 * len(walled) > len(links) else []


def _leads_to_sign_in(link: Target) -> bool:
    outcome = link.outcome
    if outcome.stand_in == "sign-in" or assess_response(outcome).reason == "unauthorized":
        return True
    # The sign-in page itself may not have been read: it is on a host that is not contacted, or it is too deep.
    return outcome.document_id is None and bool(outcome.final_url and is_sign_in_url(outcome.final_url))
