"""`udf build`: targets, features and signatures. `tests/stress` runs the builds that need zig."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

NO_SPARK = os.environ | {"SPARK_HOME": "/nonexistent"}


def openssl(*arguments, **options):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def key():
    return openssl("genrsa", "2048")


@pytest.fixture(scope="module")
def crate(udf, tmp_path_factory):
    """A new crate with a function behind a feature, and a feature that links a library which a Linux may lack."""
    folder = tmp_path_factory.mktemp("build") / "shipped"
    subprocess.run([udf, "new", folder], check=True)
    with (folder / "Cargo.toml").open("a") as manifest:
        manifest.write("\n[features]\nextra = []\nlinked = []\n")
    with (folder / "src/lib.rs").open("a") as source:
        source.write("""
            #[cfg(feature = "extra")]
            #[udf]
            fn extra() -> i64 { 1 }

            #[cfg(feature = "linked")]
            #[link(name = "libz.so.1", modifiers = "+verbatim")]
            unsafe extern "C" { safe fn compressBound(length: u64) -> u64; }

            #[cfg(feature = "linked")]
            #[udf]
            fn bound(length: u64) -> u64 { compressBound(length) }
        """)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_is_manylinux_and_holds_the_library_once(dist):
    [wheel] = dist.glob("*.whl")
    report = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    assert f'platform tag: "{wheel.stem.rpartition("-")[2]}"' in " ".join(report.split()) and "manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        unpacked = sum(file.file_size for file in archive.infolist())
    assert wheel.stat().st_size * 2 < unpacked < (dist / "libsuite.so").stat().st_size * 1.5


def test_a_new_crate_builds_none_of_arrows_kernels(crate):
    tree = subprocess.check_output(["cargo", "tree"], cwd=crate, text=True)
    assert "arrow-array" in tree and not re.search("arrow-(cast|select|ord)", tree)


def test_features_reach_cargo_and_an_older_wheel_goes(run, crate):
    run.ok("build", crate, "--out", "out", env=NO_SPARK)
    assert "extra" not in (run.folder / "out/registry.json").read_text()
    other = run.write("out/shipped-0.1.0-py3-none-win_amd64.whl", "")

    said = run.ok("build", crate, "--out", "out", "--features", "extra,linked", env=NO_SPARK).stdout
    assert run.rows("select extra(), bound(0)", "--lib", "out/libshipped.so") == [(1, 13)]
    assert "not a manylinux wheel, since the library links libz.so.1" in said
    [wheel] = set(run.folder.glob("out/*.whl")) - {other}
    assert "-none-linux_" in wheel.name and other.exists()


def test_duckdb_installs_a_signed_extension_with_unsigned_ones_off(run, crate, key):
    run.write(
        "key.pem",
        "\ufeff" + (openssl("pkey", "-pubout", input=key) + openssl("pkey", "-text", input=key)).replace("\n", "\r\n"),
    )
    done = run.ok("build", crate, "--out", "it's here", "--sign", "key.pem", env=NO_SPARK)
    statements = done.stdout.partition("signed, started with")[2].splitlines()[1:4]
    secret = key.splitlines()[10]
    assert secret not in done.stdout + done.stderr
    assert not any(secret.encode() in file for file in contents(run.folder / "it's here").values())

    def call(home):
        folders = {"extension_directory": str(run.folder / home), "home_directory": str(run.folder)}
        connection = duckdb.connect(config={"allow_extension_repositories": "allowed", **folders})
        assert connection.sql("SELECT current_setting('allow_unsigned_extensions')").fetchall() == [(False,)]
        connection.execute("".join(statements))
        return connection.sql("SELECT shout('a')").fetchall()

    assert call("first") == call("first") == [("A!",)]
    [signed] = run.folder.glob("it's here/duckdb/*/*/shipped.duckdb_extension")
    signed.write_bytes(signed.read_bytes().replace(b"exclamation", b"Exclamation"))
    with pytest.raises(duckdb.Error, match="signature"):
        call("second")

    assert "warning: removed it's here/duckdb/" in run.ok("build", crate, "--out", "it's here", env=NO_SPARK).stderr
    assert not signed.exists()


def test_a_bad_key_is_named_but_never_shown(run, crate, key):
    for text, cause in [
        (openssl("genrsa", "3072"), "has 3072 bits, and DuckDB takes only 2048"),
        (openssl("pkey", "-pubout", input=key), "is a public key"),
        (openssl("pkey", "-aes128", "-passout", "pass:word", input=key), "has a passphrase"),
        (openssl("genpkey", "-algorithm", "ed25519"), "not an RSA private key"),
        (key[:900], "not an RSA private key"),
        ("", "openssl genrsa"),
    ]:
        run.write("key.pem", text)
        message = run.fails("build", crate, "--out", "out", "--sign", "key.pem")
        assert cause in message and message.count("\n") == 1
    message = run.fails("build", crate, "--out", "out", "--sign", key)
    assert "cannot read the file that --sign names" in message and key.splitlines()[1] not in message
    assert not (run.folder / "out").exists()


def test_a_target_says_what_it_needs(run, crate):
    def refusal(*targets, **environment):
        options = [f"--target={target}" for target in targets]
        return run.fails("build", crate, "--out", "out", *options, env=os.environ | environment)

    sysroot = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    here = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    known = re.search("the targets are (.*)", refusal("arm64"))[1].split(", ")
    absent = next(target for target in reversed(known) if not (sysroot / "lib/rustlib" / target).exists())
    assert refusal(absent) == f"error: Rust has no standard library for {absent}; run `rustup target add {absent}`\n"

    (tools := run.folder / "bin").mkdir()
    for name in ("cargo", "rustc"):
        (tools / name).symlink_to(sysroot / "bin" / name)
    assert refusal(here, PATH=str(tools)).endswith("`pip install cargo-zigbuild` installs both\n")
    assert "name only one of them" in refusal(here, f"{here}.2.28")
    assert "2.17 or later" in refusal(f"{here}.2.5")
    assert not (run.folder / "out").exists()


def test_a_library_for_another_processor_is_refused_by_name(run, tour):
    header = bytearray(tour.read_bytes())
    header[18], other = (183, "aarch64") if header[18] == 62 else (62, "x86_64")
    run.write("other.so", bytes(header))
    assert f"other.so was built for linux-{other}, and this is linux-" in run.fails("list", "--lib", "other.so")


def test_a_build_that_fails_at_its_last_file_leaves_dist_whole(run, crate):
    run.ok("build", crate, "--out", "out", env=NO_SPARK)
    last = max((run.folder / "out").iterdir())
    last.unlink()
    last.mkdir()
    before = contents(run.folder / "out")
    assert f"cannot write out/{last.name}" in run.fails("build", crate, "--out", "out", "-F", "extra", env=NO_SPARK)
    assert contents(run.folder / "out") == before


def test_a_vendored_crate_names_nothing_outside_itself(run, root):
    assert "--from GIT_URL" in run.ok("new", "local").stderr
    assert run.ok("new", "remote", "--from", "git@example.com:team/udf.git").stderr == ""
    assert 'git = "ssh://git@example.com/team/udf.git"' in (run.folder / "remote/Cargo.toml").read_text()
    assert run.ok("new", "mine", "--vendor").stderr == ""
    moved = shutil.move(run.folder / "mine", run.folder / "elsewhere")
    assert not any(str(root).encode() in file for file in contents(moved).values())
    assert (moved / ".github/workflows/packages.yml").exists()

    # The workflow installs the command from the copy.
    for folder, count in [(moved, 10), (moved / "vendor/udf", 16)]:
        command = ["cargo", "metadata", "--format-version", "1", "--filter-platform", "host-tuple"]
        packages = json.loads(subprocess.check_output(command, cwd=folder))["packages"]
        ours = [package["manifest_path"] for package in packages if package["name"].startswith("udf-")]
        assert len(ours) >= count and all(path.startswith(f"{moved}/vendor/udf/") for path in ours)
