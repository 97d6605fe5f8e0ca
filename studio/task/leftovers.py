"""Files that editors, merges and desktops leave in a folder. They often hold a copy of the reference."""

import re
from collections.abc import Sequence

_NAME = re.compile(
    r"""
      \..*\.sw[a-p] | .*\.(swp|kate-swp|crswap) | \.\#.* | \.~lock\..* | 4913                  # swap and lock files
    | .*~ | .*\.(bak|backup) | \.history | \.ipynb_checkpoints                                 # backups
    | \#.*\# | .*\.(autosave|unsaved|save(\.\d+)?) | .*___jb_(tmp|old)___ | \.goutputstream-.* # unfinished saves
    | .*\.(orig|rej) | .*[._](BACKUP|BASE|LOCAL|REMOTE)[._]\d+(\.\w+)?                         # merges and patches
    | \.DS_Store | \._.* | __MACOSX | \.AppleDouble | \.directory | \.nfs[0-9a-f]+ | \.fuse_hidden.*
    | [Tt]humbs\.db | [Dd]esktop\.ini | .*:Zone\.Identifier
    """,
    re.VERBOSE,
)


def is_leftover(path: str) -> bool:
    """Whether the file, or a folder that it is in, has the name of a leftover."""
    return any(_NAME.fullmatch(part) for part in path.split("/"))


def leftovers_note(paths: Sequence[str]) -> str:
    """Tell the curator which files were left out."""
    names = ", ".join(f"`{path}`" for path in paths)
    return f"left out of releases and the solver's copy, as leftovers of an editor, a merge or the system: {names}"
