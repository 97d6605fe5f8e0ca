"""A library's file, as the server is given it."""

import re

# Comments and the header's keywords. The group is the last of the latter.
_HEADER = re.compile(
    r"(?:\s|--[^\n]*|/-(?![-!]).*?-/|(module\b|prelude\b|(?:(?:public|meta)\s+)*import\s+(?:all\s+)?[\w.'«»]+))*+",
    re.DOTALL,
)


def with_auto_implicit(text: str) -> str:
    """Turn on auto-bound names at the end of the header, which moves no code.

    The server gives every file the task's options. Tasks often turn this one off, and Lean's own library needs it.
    """
    header = _HEADER.match(text)
    if header is None or header[1] is None:
        return text
    return f"{text[: header.end(1)]} set_option autoImplicit true{text[header.end(1) :]}"
