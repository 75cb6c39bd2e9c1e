/** Python that evaluates to a function, which runs a program as `python main.py` would and returns its exit code. */
export const LAUNCHER: string = `
import atexit, linecache, os, sys, traceback, types

# The sandbox refuses the real one by crashing, which the program could not catch.
def system(command):
    raise PermissionError("processes cannot be started here")

os.system = system

def launch(source):
    sys.argv = ["main.py"]
    main = types.ModuleType("__main__")
    launcher, sys.modules["__main__"] = sys.modules["__main__"], main
    linecache.cache["main.py"] = (len(source), None, source.splitlines(True), "main.py")
    status = 0
    try:
        exec(compile(source, "main.py", "exec"), main.__dict__)
    except SystemExit as stop:
        status = stop.code if stop.code is not None else 0
        if not isinstance(status, int):
            print(status, file=sys.__stderr__)
            status = 1
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next, file=sys.__stderr__)
        status = 1
    atexit._run_exitfuncs()
    for stream in sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__:
        try:
            stream.flush()
        except Exception:
            pass
    return status & 255

launch
`;
