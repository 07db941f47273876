"""Files from the Hugging Face Hub, through its cache."""

from pathlib import Path

REPOSITORY = r"\w[\w.-]*/[\w.-]+"  # owner/name


def download(repository: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download  # slow to import, and seldom needed

    return Path(hf_hub_download(repository, file, revision=revision))
