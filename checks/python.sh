# The Python package: its tests with a Dask cluster, types and examples. `full` adds two more installs,
# and the slow test of the extra `security`.
need_debian python3-venv openssl
export CARGO_TARGET_DIR=$BUILD PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
# The tests compare the package with the command, which a check beside this one may link anew.
cp "${VELO_COMMAND:-$(velo_command)}" "$TEMPORARY/velo"
export VELO_COMMAND=$TEMPORARY/velo

# PyO3 changes the features of shared dependencies, so these crates must be compiled again. Less
# optimisation halves that, but velo-py needs it or the residue test could not fail. `full` builds
# exactly what a user gets.
quick_build=$(printf ' --config profile.release.package.%s' {velo-lab,statrs}.opt-level=1 \
    {pyo3,velo-cli,clap_complete}.opt-level=0)
is_full || export MATURIN_PEP517_ARGS=$quick_build

# One pip serves all the environments, since installing it is most of the cost of making one.
python3 -m venv "$TEMPORARY/pip"
pip() { "$TEMPORARY/pip/bin/pip" "$@"; }

# install NAME ARGUMENT...: installs into a fresh environment, and uses it outside the checkout.
install() (
    cd "$TEMPORARY"
    python3 -m venv --without-pip "$1"
    pip --python "$1/bin/python" install --no-compile "${@:2}"
    "$1/bin/python" -c '
import velo
key = velo.SecretKey.generate("bike-l1")
secret, ciphertext = key.public_key().encapsulate()
assert key.decapsulate(ciphertext) == secret
assert velo.dfr.run(r=9803, trials=1000).failures > 0'
    "$1/bin/velo" exchange >/dev/null
)

extras=cluster,plot
if is_full; then
    extras+=,security
    export VELO_SECURITY=1
fi
install path "$ROOT[$extras]" -r "$ROOT/python/tests/requirements.txt"

if is_full; then
    pip wheel --no-deps -w "$TEMPORARY/dist" "$ROOT"
    install wheel --no-index "$TEMPORARY"/dist/velo_kem-*-abi3-*.whl
    # This installs the last commit. In a shared folder, Cargo would take its build for the checkout's.
    CARGO_TARGET_DIR=$BUILD/python-git MATURIN_PEP517_ARGS=$quick_build install git "git+file://$ROOT"
fi

python=$TEMPORARY/path/bin/python
source checks/lib/manual.sh
example ../README Velo python | (cd "$TEMPORARY" && "$python" -)
export PYTHONPYCACHEPREFIX=$TEMPORARY/bytecode MYPY_CACHE_DIR=$TEMPORARY/mypy
"$python" -m pytest -q --basetemp "$TEMPORARY/tests"
"$python" -m mypy
# Left to follow imports, stubtest would spend its time reading Dask and Matplotlib.
printf '[mypy]\nfollow_imports = skip\n' >"$TEMPORARY/stubtest.ini"
(cd "$TEMPORARY" && "$python" -m mypy.stubtest --mypy-config-file stubtest.ini velo._native)
