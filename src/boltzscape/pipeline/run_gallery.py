"""The job that writes a family's gallery page."""

from boltzscape.io.atomic import atomic
from boltzscape.pipeline.job import Job

_PAGES = {
    "thesis": ("The thesis's figures", "README.md"),
    "beyond": ("The open questions", "beyond.md"),
    "lecture": ("The rest of the family", "lecture.md"),
    "real": ("Real data", "real.md"),
}


def gallery(job: Job) -> None:
    family = job.about["family"]
    others = [
        f"[{title.lower()}]({page})" for key, (title, page) in _PAGES.items() if key != family
    ]
    lines = [
        f"# {_PAGES[family][0]}\n",
        f"`./run snakemake {family}` builds these as PDF and PNG, and writes this page from",
        "the captions in `workflow/catalogue/`.\n",
        f"See also {', '.join(others)}, and the verdicts on",
        "[the thesis's claims](claims.md) and [the lecture's](lecture_claims.md).\n",
    ]
    for name, title, caption in job.about["figures"]:
        lines += [
            f"## {name}\n",
            f"![{title}]({name}.png)\n",
            f"**{title}.** {' '.join(caption.split())}\n",
            f"```sh\n./run snakemake {name}\n```\n",
        ]
    with atomic(job.outputs[0]) as scratch:
        scratch.write_text("\n".join(lines), encoding="utf-8")
