"""What every Python suite needs."""
import signal

# A shell's background job ignores SIGINT, and nohup SIGHUP. The programs under test would inherit
# that, and then outlive the signals that tests send them.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
