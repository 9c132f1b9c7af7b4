import shutil
import subprocess
import zipfile

from tests.support.required import skip_unless_required


def passes_epubcheck(path):
    if not (program := shutil.which("epubcheck")):
        skip_unless_required("epubcheck is not on PATH")
    # Debian links to the jar.
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar"] if zipfile.is_zipfile(program) else []
    return subprocess.run([*java, program, "--failonwarnings", path], check=False).returncode == 0
