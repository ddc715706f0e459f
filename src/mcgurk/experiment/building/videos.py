"""Finding the clips in a folder, and refusing those that a browser cannot play."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from pymediainfo import MediaInfo

from mcgurk.data.labels import natural_key
from mcgurk.support.errors import DataError
from mcgurk.support.output import MANIFEST
from mcgurk.support.wording import counted

MAX_CLIPS = 500
# The browser holds every clip in memory.
MAX_MEGABYTES = 500
MEGABYTE = 10**6
_MOST_LISTED = 8
# Of two files with one name, the earlier kind is used.
_VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".webm", ".mov"),
    *(".avi", ".wmv", ".mpg", ".mpeg", ".mkv", ".flv", ".ogv", ".mts", ".m2ts", ".3gp", ".dv", ".mxf"),
)


@dataclass(frozen=True)
class _Container:
    suffix: str
    pictures: tuple[str, ...]
    sounds: tuple[str, ...]


# What every current browser plays, under MediaInfo's names. Its MPEG-4 includes QuickTime, and AVC is H.264.
_PLAYABLE = {
    "MPEG-4": _Container(".mp4", ("AVC",), ("AAC", "MPEG Audio")),
    "WebM": _Container(".webm", ("VP8", "VP9"), ("Opus", "Vorbis")),
}
_MILLISECONDS_IN_SECOND = 1000
_USUAL_BITS = 8
_USUAL_COLOUR = "4:2:0"
_VP9_PROFILE_OF_USUAL_COLOUR = "0"
_CONVERSION = '-vf "pad=ceil(iw/2)*2:ceil(ih/2)*2" -c:v libx264 -crf 18 -pix_fmt yuv420p -c:a aac'


@dataclass(frozen=True)
class Video:
    path: Path
    suffix: str  # the one that suits its content
    seconds: float
    aspect: float  # width over height


@dataclass(frozen=True)
class _Unplayable:
    path: Path
    reason: str
    converts: bool = True


def videos_in(folder: Path) -> dict[str, Video]:
    """By name. A file that cannot be played is passed over if a converted copy lies beside it."""
    versions = _versions_in(folder)
    if not versions:
        raise DataError(f"There are no video clips, such as AbaVga.mp4, in '{folder}'.", "clips")
    if len(versions) > MAX_CLIPS:
        raise DataError(
            f"'{folder}' holds {len(versions):,} clips. A study takes up to {MAX_CLIPS}.", "clips"
        )
    videos = []
    faults = []
    for paths in versions:
        examined = list(map(_examined, paths))
        best = next((each for each in examined if isinstance(each, Video)), examined[0])
        if isinstance(best, Video):
            videos.append(best)
        else:
            faults.append(best)
    if faults:
        raise DataError(_refusal(faults, folder), "clips")
    return _named(videos, folder)


def _versions_in(folder: Path) -> list[list[Path]]:
    """For each clip, the files that differ only in their ending."""
    found = defaultdict(list)
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith((".", "__")) and not Path(parent, name, MANIFEST).exists()
        ]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() in _VIDEO_SUFFIXES:
                found[str(path.with_suffix("")).casefold()].append(path)
    return [
        sorted(found[key], key=lambda path: _VIDEO_SUFFIXES.index(path.suffix.lower()))
        for key in sorted(found, key=natural_key)
    ]


def _named(videos: list[Video], folder: Path) -> dict[str, Video]:
    """Clips of one name in several subfolders take the subfolder's too, as in talker1_AbaVga."""
    times = Counter(video.path.stem.casefold() for video in videos)
    named: dict[str, Video] = {}
    taken: dict[str, Path] = {}
    for video in videos:
        parts = video.path.relative_to(folder).with_suffix("").parts
        name = "_".join(parts if times[parts[-1].casefold()] > 1 else parts[-1:]).strip()
        if (other := taken.setdefault(name.casefold(), video.path)) != video.path:
            raise DataError(
                f"'{other}' and '{video.path}' would both be called '{name}'. Rename one.", "clips"
            )
        named[name] = video
    return named


def _examined(path: Path) -> Video | _Unplayable:
    with path.open("rb") as file:
        info = MediaInfo.parse(file)
    whole = info.general_tracks[0]
    if not whole.format or whole.istruncated:
        return _Unplayable(path, "is damaged, cut short, or no video; copy it again", converts=False)
    if not info.video_tracks or not info.audio_tracks:
        lacking = "sound" if info.video_tracks else "picture"
        return _Unplayable(path, f"has no {lacking}; every clip needs both", converts=False)
    picture, sound = info.video_tracks[0], info.audio_tracks[0]
    container = _PLAYABLE.get(whole.format)
    if container is None:
        return _Unplayable(path, f"is in the format {whole.format}")
    if picture.format not in container.pictures:
        return _Unplayable(path, f"has its picture in {picture.format}")
    if sound.format not in container.sounds or (sound.format_profile or "") in ("Layer 1", "Layer 2"):
        return _Unplayable(path, f"has its sound in {sound.format}")
    if (
        picture.bit_depth not in (None, _USUAL_BITS)
        or picture.chroma_subsampling not in (None, _USUAL_COLOUR)
        or (picture.format == "VP9" and picture.format_profile not in (None, _VP9_PROFILE_OF_USUAL_COLOUR))
    ):
        return _Unplayable(path, f"has colour other than {_USUAL_BITS}-bit {_USUAL_COLOUR}")
    if not whole.duration or not picture.display_aspect_ratio:
        return _Unplayable(path, "does not state its length or its shape")
    aspect = float(picture.display_aspect_ratio)
    is_turned = round(float(picture.rotation or 0)) % 180 == 90
    seconds = float(whole.duration) / _MILLISECONDS_IN_SECOND
    return Video(path, container.suffix, seconds, 1 / aspect if is_turned else aspect)


def _refusal(faults: list[_Unplayable], folder: Path) -> str:
    lines = [f"Browsers cannot be relied on to play {counted(len(faults), 'clip')}, so nothing was built:"]
    lines += [f"  '{fault.path.relative_to(folder)}' {fault.reason}." for fault in faults[:_MOST_LISTED]]
    if len(faults) > _MOST_LISTED:
        lines.append(f"  And {len(faults) - _MOST_LISTED:,} more.")
    if source := next((fault.path for fault in faults if fault.converts), None):
        target = source.with_suffix(".m4v" if source.suffix.lower() == ".mp4" else ".mp4")
        lines += [
            "Convert to MP4 with H.264 and AAC, in HandBrake or with ffmpeg:",
            f'  ffmpeg -i "{source}" {_CONVERSION} "{target}"',
            "The converted file is used in place of its original, which can stay. Check that its sound and picture "
            "are still in step.",
        ]
    return "\n".join(lines)
