"""The style sheets and scripts, as single strings that need no server."""

import re
from functools import cache
from pathlib import Path

WEB = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_PAINT = re.compile(r"(fill|stroke): var\(--mg-([\w-]+)\)")


@cache
def colours() -> dict[str, str]:
    """The light theme's colours, by their names in theme.css."""
    pairs = re.findall(r"--mg-([\w-]+):[^;]*(#[0-9a-f]{6})", _read(WEB / "theme.css"))
    return dict(reversed(pairs))


@cache
def picture_css() -> str:
    """The style of a picture, for the light and the dark theme."""
    theme = _read(WEB / "theme.css")
    # A picture in a file or an <img> cannot see the page around it, only its colour scheme.
    dark = f"@media (prefers-color-scheme: dark) {{ .mg-graph:root {theme[theme.rindex('{') :]} }}"

    def with_fallback(match: re.Match[str]) -> str:
        # Slide and drawing programs open SVG files but do not know CSS variables.
        return f"{match[1]}: {colours()[match[2]]}; {match[0]}"

    rules = re.sub(_PAINT, with_fallback, _read(WEB / "picture.css") + _read(WEB / "overlays.css"))
    return re.sub(r"/\*.*?\*/", "", theme + dark + rules)


def viewer_css(*more: Path) -> str:
    sheets = [WEB / "viewer.css", WEB / "runs.css", WEB / "presenting.css", *more]
    return picture_css() + "".join(map(_read, sheets))


def script(entry: Path) -> str:
    """A JavaScript module with the modules it imports written out in front of it."""
    modules: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in modules:
            source = _read(path)
            for imported in _IMPORT.findall(source):
                add((path.parent / imported).resolve())
            modules[path] = _IMPORT.sub("", source)

    add(entry)
    return "\n".join(modules.values())


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
