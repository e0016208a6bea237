"""zoneinfo, on the time zones that the sandbox's `date` has."""

import io
import zoneinfo
from zoneinfo import _common

from . import host
from .host import provide


def install():
    zoneinfo.reset_tzpath([])


@provide(_common)
def load_tzdata(key):
    try:
        return io.BytesIO(host.call("zone", key))
    except FileNotFoundError:
        raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}") from None


@provide(zoneinfo)
def available_timezones():
    return set(host.call("zones").decode().split())
