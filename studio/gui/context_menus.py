"""The commands in each pane's context menu."""

EDITOR = ("rename", "mark_api", "mark_region", "mark_api_region", "mark_spec", "mark_file", "unmark")
OUTLINE = ("rename", "review", "playground", "suggest", "write_proof", "pin", "keep", "waive", "unmark", "new_module")
SOURCE = ("survey", "choose_role", "draft", "equivalent", "weaker", "acknowledge", "assist_item")
FINDINGS = ("fix", "repair", "repair_best", "answer", "waive", "withdraw", "pin", "write_proof")
