"""With this folder on PYTHONPATH, the C library answers as it does on stock Ubuntu 24.04.

AppArmor lets an ordinary user make a user namespace, but gives no capability in it. Linux 6.8 has
version 4 of Landlock, and rejects what later versions added. The real kernel enforces the rest.
"""

import ctypes
import errno

CREATE_RULESET, RESTRICT_SELF, NEW_USERS = 444, 446, 0x10000000
FILE_RIGHTS, NETWORK_RIGHTS = 15, 2


def fail(number):
    ctypes.set_errno(number)
    return -1


class Library(ctypes.CDLL):
    def unshare(self, flags):
        result = self["unshare"](flags)
        if result == 0 and flags.value & NEW_USERS:
            self.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
        return result

    def syscall(self, *arguments):
        number, *rest = (getattr(argument, "value", argument) for argument in arguments)
        if number == CREATE_RULESET:
            attributes, _, flags = rest
            if flags:
                return 4 if flags == 1 else fail(errno.EINVAL)
            if any(attributes[16:]):  # the scopes of version 6
                return fail(errno.E2BIG)
            files, network = memoryview(attributes[:16].ljust(16, b"\0")).cast("Q")
            if files >> FILE_RIGHTS or network >> NETWORK_RIGHTS:
                return fail(errno.EINVAL)
        if number == RESTRICT_SELF and rest[1]:
            return fail(errno.EINVAL)
        return self["syscall"](*arguments)


ctypes.CDLL = Library
