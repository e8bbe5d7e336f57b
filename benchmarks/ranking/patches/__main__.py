"""Makes the tasks, and counts them: python -m benchmarks.ranking.patches FOLDER"""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.ranking.patches.tasks import make_tasks


def main() -> None:
    parser = argparse.ArgumentParser(description="Make ranking tasks from Debian's patches.")
    parser.add_argument("folder", type=Path, help="where the trees and the tasks are written")
    files = make_tasks(parser.parse_args().folder)
    for path in (files.subjects, files.reports):
        tasks = [json.loads(line) for line in path.read_text().splitlines()]
        trees = {task["tree"] for task in tasks}
        held_out = sum(task["heldOut"] for task in tasks)
        languages = Counter(task["language"] for task in tasks).most_common()
        print(f"{path}: {len(tasks)} tasks on {len(trees)} trees, {held_out} held out")
        print("  " + ", ".join(f"{language} {count}" for language, count in languages))


if __name__ == "__main__":
    main()
