"""Finds positive evidence that a page stands in for the site: a sign-in form or a maintenance notice."""

import re
from collections.abc import Iterable, Iterator

from turbohtml import Document, Element, Text

from link_harvest.model.documents import WallEvidence
from link_harvest.page.policies.accounts import has_return_parameter, is_sign_in_url
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import title_parts

# In characters of text, or in links. A page with more has content of its own.
_MAX_TEXT = 800
_MAX_TEXT_BESIDE_FORM = 250
_MAX_LINKS_BESIDE_FORM = 2
_MAX_LINKS_ON_SIGN_IN_PAGE = 6  # its help links may be called anything

TEMPLATE = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [hidden]"
_FORM_CONTROLS = "[type=email i], form:not([role=search], :has([type=search i], [name=q], textarea)) :is(input, button)"
_CREDENTIAL_FIELDS = "input:is([type=password i], [type=email i], [autocomplete*=username i])"
_UNSEEN = ("script", "style", "noscript", "template", "svg", "select")
_SIGN_IN = lazy_pattern(
    r"\b(?:sign|log).?[io]n\b|anmeld|connexion|se connecter|iniciar ses|inicio de ses|acced[ei]r?\b|entrar|inloggen"
    r"|logga in|logg inn|log ind|kirjaud|zaloguj|logowanie|přihlá|bejelentkez|giriş|вход|войти|увійти|σύνδεση"
    r"|تسجيل الدخول|đăng nhập|masuk|ログイン|サインイン|登录|登入|로그인"
)
_ONLY_SIGN_IN = lazy_pattern(rf"(?:please )?(?:{_SIGN_IN.pattern})\w*(?: to .*)?\W*")
_SIGN_IN_HELP = lazy_pattern(
    r"^[?#]|forg[eo]t|reset|passw|regist|sign|log.?[io]n|account|sso|auth|privacy|terms|legal|help|support"
    r"|vergessen|impressum|datenschutz|hilfe|oubli|compte|aide|contraseña|cuenta|ayuda|senha|wachtwoord|парол"
    r"|パスワード|登録|密码|注册|비밀번호"
)
_MAINTENANCE = (
    r"maintenance|be right back|back (?:online )?(?:soon|shortly)|temporarily (?:unavailable|down|offline)"
    r"|wartung|mantenimiento|manutenzione|manutenção|onderhoud|underhåll|konserwac|przerwa techniczna"
    r"|huolto|vedligehold|vedlikehold|údržb|karbantart|mentenanț|bakım|pemeliharaan|bảo trì|συντήρηση|صيانة|תחזוקה"
    r"|технические работы|техническое обслуживание|технічні роботи|メンテナンス|维护|維護|점검"
)
# A page with much text, as in the site's usual template, is a notice only if its title leaves no doubt.
_MAINTENANCE_TITLE = r"(?:down for|under|en) maintenance|maintenance mode|wartungsarbeiten|wartungsmodus|メンテナンス中"


def wall_evidence(tree: Document, title: str | None, short_text: str | None) -> WallEvidence | None:
    """Says whether a page is nothing but a password form, or a short notice with maintenance wording.

    `short_text` is the page's visible text, or None if it is too long for a notice.
    """
    password = next(_password_fields(tree), None)
    if password and _is_only_content(password, title or ""):
        return "sign-in"
    wording = _MAINTENANCE_TITLE if short_text is None else _MAINTENANCE
    return "maintenance" if re.search(wording, f"{title or ''} {short_text or ''}".lower()) else None


def asks_to_sign_in(tree: Document, title: str | None, url: str | None) -> bool:
    """The more the URL says, the less the page must. The manual of a `login` command has no field, and shows code."""
    is_sign_in = url is not None and is_sign_in_url(url)
    returns = url is not None and has_return_parameter(url)
    password = _own(_password_fields(tree))
    is_titled = any(_ONLY_SIGN_IN.fullmatch(part) for part in title_parts(title))
    body = tree.select_one("body") if is_sign_in or returns or password or is_titled else None
    if body is None:
        return False
    if is_sign_in and _own(body.select(_CREDENTIAL_FIELDS)):
        return True
    # A site's menu often has no landmark, so the text of links does not count beside a form.
    has_form = password or _own(
        body.select(_FORM_CONTROLS if returns else _CREDENTIAL_FIELDS) if returns or is_titled else ()
    )
    if text_length(body, f"{TEMPLATE}, a" if has_form else TEMPLATE) > _MAX_TEXT or body.select_one("pre, code"):
        return False
    return is_sign_in or bool(has_form and (returns or _is_named_sign_in(body, title or "")))


def _password_fields(tree: Document) -> Iterator[Element]:
    """Every page is searched for these, and a selector would take longer."""
    return (field for field in tree.iter_elements("input") if (field.attr("type") or "").lower() == "password")


def _own(elements: Iterable[Element]) -> Element | None:
    """Returns the first that is not a part of the site's template."""
    return next((element for element in elements if not element.closest(TEMPLATE)), None)


def _is_named_sign_in(body: Element, title: str) -> bool:
    heading = body.select_one("h1")
    return mentions_signing_in(f"{title} {heading.text if heading else ''}")


def mentions_signing_in(text: str) -> bool:
    return _SIGN_IN.search(text.lower()) is not None


def _is_only_content(password: Element, title: str) -> bool:
    body = password.closest("body")
    if body is None or password.closest(TEMPLATE):
        return False
    # Some frameworks wrap the whole page in one form, so the text within it is bounded too.
    if text_length(body, TEMPLATE) > _MAX_TEXT or text_length(body, f"{TEMPLATE}, form") > _MAX_TEXT_BESIDE_FORM:
        return False
    links = (link for link in body.select("a[href]") if not link.closest(TEMPLATE))
    others = [link for link in links if not _SIGN_IN_HELP.search(f"{link.attr('href')} {link.text}".lower())]
    says_sign_in = _is_named_sign_in(body, title)
    return len(others) <= (_MAX_LINKS_ON_SIGN_IN_PAGE if says_sign_in else _MAX_LINKS_BESIDE_FORM)


def text_length(body: Element, left_out: str) -> int:
    """Counts the characters of visible text outside the elements that match the selector `left_out`."""
    length, elements = 0, [body]
    while elements:
        for node in elements.pop():
            if isinstance(node, Text):
                length += len(" ".join(node.data.split()))
            elif isinstance(node, Element) and node.tag not in _UNSEEN and not node.matches(left_out):
                elements.append(node)
    return length
