"""Sum up the output of `studio check --json`: `python benchmarks/verdicts.py FILE...`."""

import json
import sys
from collections import Counter
from pathlib import Path


def main(files: list[str]) -> None:
    tasks = [task for file in files for task in json.loads(Path(file).read_bytes())["tasks"]]
    unbuilt = {"build.failed", "lean.unavailable"}
    built = [task for task in tasks if unbuilt.isdisjoint(finding["code"] for finding in task["findings"])]
    verdicts = Counter(spec["verdict"] for task in built for spec in task["specs"])
    print(f"{len(built)} of {len(tasks)} tasks build, with {verdicts.total()} specs")
    for verdict, count in verdicts.most_common():
        print(f"  {verdict:14}{count:6}{count / verdicts.total():8.1%}")
    findings = Counter(
        (found["code"], task["id"]) for task in built for found in task["findings"] if found["severity"] != "info"
    )
    for code in sorted({code for code, _ in findings}):
        counts = [count for (other, _), count in findings.items() if other == code]
        print(f"  {code:20}{sum(counts):6} in {len(counts)} tasks")


if __name__ == "__main__":
    main(sys.argv[1:])
