"""A seccomp filter. RLIMIT_NPROC does not bind root; a ban on new processes binds everyone."""

import errno
import struct

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCH_AT = 0, 4
_ALLOW, _REFUSE, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_X32_CALLS = 0x40000000

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Numbers in the order of MACHINES.
_BANNED = {
    "clone": (56, 220),
    "clone3": (435, 435),
    "fork": (57, None),
    "vfork": (58, None),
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


def seccomp_filter(machine: str) -> bytes:
    column = list(MACHINES).index(machine)
    program = [(_LOAD, 0, 0, _ARCH_AT), (_IF_EQUAL, 1, 0, MACHINES[machine]), (_RETURN, 0, 0, _KILL)]
    program += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), (_RETURN, 0, 0, _KILL)]
    for numbers in _BANNED.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _REFUSE)]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, (_RETURN, 0, 0, _ALLOW)])
