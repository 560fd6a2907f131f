"""Recognises a URL that names something to do and the thing to do it to, such as `/orders/1/cancel`."""

from urllib.parse import parse_qsl, unquote

from link_harvest import urls
from link_harvest.formats import SERVER_PAGE_EXTENSION
from link_harvest.patterns import lazy_pattern


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These undo or end something, and are hardly ever the name of a page.
_UNDOING = _words(
    "unpublish unsubscribe deactivate unfollow unwatch unstar unlike unlock unblock unpin unarchive unassign unlink "
    "unapprove unban uninstall undelete untrash impersonate"
)
_VERBS = _UNDOING | _words(
    "delete del remove destroy erase purge wipe discard cancel revoke disable enable activate approve reject accept "
    "decline deny ban suspend terminate revert restore rollback reopen refund resend regenerate toggle dismiss clear "
    "flush reset restart reboot kill duplicate promote demote upvote downvote mark retry rerun truncate disconnect "
    "loeschen löschen entfernen supprimer annuler eliminar borrar cancelar excluir elimina verwijderen usun"
)
# These are nouns too, as in `/archive/2024` and `?start=10`, so they count only after the id.
_AFTER_ID = _words(
    "publish archive trash lock block close complete confirm start stop pause resume run send pay like follow star "
    "watch vote flag pin hide subscribe join leave move copy clone merge sync refresh deploy submit resolve mute"
)
_AREAS = _words("admin administrator account accounts settings profile my me user manage dashboard cache session")
_CONTENT = _words("blog docs doc documentation help guide guides manual reference wiki tag tags tutorial tutorials")
# Parameters that choose what is shown, whatever their values look like.
_VIEWING = _words(
    "q s query search term keyword keywords tag title filter status state sort order type tab view page p v version "
    "lang locale limit offset ref next return from highlight"
)
_ID = lazy_pattern(r"\d+|[a-z]{0,12}[-_:]?\d{2,}[\w-]*|\d+[-_][\w-]+|(?=.*\d)[\w-]{16,}|(?=.*\d)[\da-f]{7,}|[^@]+@.+")
_ID_NAME = lazy_pattern(r".*ids?(?:\[\])?|pk|key|slug|name|item|file|path|user|token|hash")
_EXTENSION = lazy_pattern(rf"\.(?:{SERVER_PAGE_EXTENSION}|json)$")
_WORD_BREAK = lazy_pattern(r"[-_:]|(?<=[a-z])(?=[A-Z])")
_DATE = lazy_pattern(r"^(?:19|20)\d\d$|\b(?:19|20)\d\d(?:/\d\d){1,2}$")  # a blog's, after which comes an article's name
_MAX_WORDS = 2  # `delete-user` is an action, and `delete-a-branch` an article


def names_an_act(url: str) -> bool:
    segments = [unquote(segment).partition(";")[0] for segment in urls.path(url).split("/") if segment]
    pairs = parse_qsl(urls.without_fragment(url).partition("?")[2], keep_blank_values=True)
    pairs = [(name, value) for name, value in pairs if name.lower() not in _VIEWING and not name.startswith("utm_")]
    is_script = bool(segments and _EXTENSION.search(segments[-1].lower()))
    has_id = any(is_script or _ID_NAME.fullmatch(name.lower()) or _is_id(value) for name, value in pairs)
    if _path_acts(segments, has_id):
        return True
    has_id = has_id or any(map(_is_id, segments))
    return any(_parameter_acts(name, value, has_id) for name, value in pairs)


def _path_acts(segments: list[str], query_has_id: bool) -> bool:
    names = [segment.lower() for segment in segments]
    for index, segment in enumerate(segments):
        verbs, before, after = _verbs_in(segment), names[:index], names[index + 1 :]
        if not verbs or len(after) > 2:
            continue
        if before and _is_id(before[-1]) and not (_DATE.search("/".join(before)) or _CONTENT.intersection(before[-2:])):
            return True
        if not verbs & _VERBS:
            if query_has_id and not after and _EXTENSION.search(names[index]):
                return True
        elif any(map(_is_id, after)) or (query_has_id and not after):
            return True
        elif not (after or _CONTENT.intersection(before)):
            has_id_above = any(map(_is_id, before)) and not _DATE.search("/".join(before))
            is_member = len(before) > 1 and before[-2].endswith("s")  # `/posts/hello-world/delete`
            if is_member or verbs & _UNDOING or not before or _AREAS.intersection(before) or has_id_above:
                return True
    return False


def _parameter_acts(name: str, value: str, has_id: bool) -> bool:
    if _verbs_in(name) & _VERBS:
        return value.lower() not in ("0", "false", "no")
    # A front controller has the route in a parameter: `?r=post/delete&id=1`.
    verbs = _verbs_in(value.rpartition("/")[2])
    # Wikis and WordPress lock a page against other users when its editor is opened.
    is_named_action = name.lower() in ("action", "act", "do", "op", "cmd", "task") and (
        verbs or value.lower() == "edit"
    )
    return has_id and bool(verbs & _VERBS or is_named_action)


def _verbs_in(name: str) -> frozenset[str]:
    words = [word.lower() for word in _WORD_BREAK.split(_EXTENSION.sub("", name)) if word not in ("", "as", "all")]
    if len(words) > _MAX_WORDS:
        return frozenset()
    return _VERBS.intersection(words) | (_AFTER_ID.intersection(words) if len(words) == 1 else frozenset())


def _is_id(text: str) -> bool:
    return _ID.fullmatch(text.lower()) is not None
