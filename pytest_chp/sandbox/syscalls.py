"""A seccomp filter: no new processes unless the golden allows them, and no way round the other limits."""

import errno
import struct

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _ARCH_AT, _FLAGS_AT = 0, 4, 16
_ALLOW, _REFUSE, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_UNKNOWN = 0x00050000 | errno.ENOSYS
_X32_CALLS, _NEW_USER_NAMESPACE = 0x40000000, 0x10000000

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Numbers in the order of MACHINES.
_CLONE, _CLONE3 = (56, 220), (435, 435)
_FORKS = {"clone": _CLONE, "clone3": _CLONE3, "fork": (57, None), "vfork": (58, None)}
_BANNED = {
    "io_uring_setup": (425, 425),
    # These hold memory that RLIMIT_AS does not count.
    "unshare": (272, 97),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # The session's keyring is inherited from the host.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}


def seccomp_filter(machine: str, forks: bool) -> bytes:
    column = list(MACHINES).index(machine)
    program = [(_LOAD, 0, 0, _ARCH_AT), (_IF_EQUAL, 1, 0, MACHINES[machine]), (_RETURN, 0, 0, _KILL)]
    program += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), (_RETURN, 0, 0, _KILL)]
    for numbers in [*_BANNED.values(), *([] if forks else _FORKS.values())]:
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _REFUSE)]
    # A filter cannot read the flags of clone3. Told that there is none, libc falls back on clone.
    program += [(_IF_EQUAL, 0, 1, _CLONE3[column]), (_RETURN, 0, 0, _UNKNOWN)]
    program += [(_IF_EQUAL, 0, 3, _CLONE[column]), (_LOAD, 0, 0, _FLAGS_AT)]
    program += [(_IF_ANY_BIT, 0, 1, _NEW_USER_NAMESPACE), (_RETURN, 0, 0, _REFUSE)]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, (_RETURN, 0, 0, _ALLOW)])
