"""Which licence a source is under, as an SPDX identifier."""

import re
from pathlib import Path

UNKNOWN = "NOASSERTION"
_FILE_NAME = re.compile(
    r"((un)?licen[cs]e|copying|notice|copyright)([-.](lesser|lib|mit|apache|bsd|l?gpl)[-.\d]*)?(\.(txt|md|rst))?",
    re.IGNORECASE,
)
_MOST_BYTES = 200_000
# In order: the later ones have phrases that the earlier ones hold too.
_PHRASES = (
    ("AGPL-3.0-only", r"^.{0,400}gnu affero general public license"),
    ("LGPL-3.0-only", r"^.{0,400}gnu lesser general public license version 3"),
    ("LGPL-2.1-only", r"^.{0,400}gnu lesser general public license version 2 1"),
    ("LGPL-2.0-only", r"^.{0,400}gnu library general public license"),
    ("GPL-3.0-only", r"^.{0,400}gnu general public license version 3"),
    ("GPL-2.0-only", r"^.{0,400}gnu general public license version 2"),
    ("MPL-2.0", r"mozilla public license (version|v) 2 0"),
    ("EPL-2.0", r"eclipse public license v 2 0"),
    ("EUPL-1.2", r"european union public licence v 1 2"),
    ("CECILL-B", r"cecill b free software"),
    ("CECILL-C", r"cecill c free software"),
    ("CECILL-2.1", r"cecill free software"),
    ("Apache-2.0", r"apache license version 2 0"),
    ("ZPL-2.1", r"zope public license zpl version 2 1"),
    ("PSF-2.0", r"python software foundation license"),
    ("CC0-1.0", r"cc0 1 0 universal"),
    ("CC-BY-SA-4.0", r"attribution sharealike 4 0"),
    ("CC-BY-4.0", r"attribution 4 0 international"),
    ("BSL-1.0", r"boost software license"),
    ("Unlicense", r"free and unencumbered software released into the public domain"),
    ("MIT", r"permission is hereby granted free of charge"),
    ("ISC", r"permission to use copy modify and( or)? distribute this software for any purpose"),
    ("BSD-3-Clause", r"redistribution and use in source and binary forms.*endorse or promote"),
    ("BSD-2-Clause", r"redistribution and use in source and binary forms"),
)
_COPYLEFT = re.compile(r"GPL|MPL|EPL|EUPL|CECILL-[C2]|-SA-")


def licence_files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.iterdir()
        if _FILE_NAME.fullmatch(file.name) and file.is_file() and not file.is_symlink()
    )


def licence_of(folder: Path) -> str:
    found = set()
    for file in licence_files(folder):
        with file.open("rb") as stream:
            text = stream.read(_MOST_BYTES).decode("utf-8", "replace")
        stated = re.search(r"SPDX-License-Identifier:\s*([\w.+-]+(?: (?:OR|AND|WITH) [\w.+-]+)*)", text)
        words = " ".join(re.findall(r"[a-z0-9]+", text.lower()))
        found.add(stated[1] if stated else next((name for name, phrase in _PHRASES if re.search(phrase, words)), ""))
    return " AND ".join(sorted(found - {""})) or UNKNOWN


def licence_notice(licence: str) -> str:
    if licence == UNKNOWN:
        return "No licence was recognised in the source. Find out whether a translation may be published."
    if _COPYLEFT.search(licence):
        return (
            f"The source is under {licence}, a copyleft licence: a translation may have to be published under it too."
        )
    return ""
