from regions.arguments import Unneeded
from regions.local.files import default_home
from regions.local.shutdown import shut_down


def down(*, wipe: bool = False, topology: Unneeded = None) -> None:
    """Stop the local regions. The next `up` finds every post again.

    Example: `everfeed down --wipe`

    Parameters
    ----------
    wipe
        Also remove their data, logs and keys.
    """
    home = default_home()
    stopped = shut_down(home, wipe)
    print(f"Stopped {stopped} processes." if stopped else f"Nothing is running from {home}.")
    if wipe:
        print("No data is left.")
