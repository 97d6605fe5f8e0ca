"""Text files from `resources/templates`, with `%name%` placeholders (`$` and braces belong to Lean)."""

import re

from studio.folders import bundled


def template(name: str, **values: str) -> str:
    text = (bundled("resources") / "templates" / name).read_text("utf-8")
    return re.sub(r"%(\w+)%", lambda placeholder: values[placeholder[1]], text)
