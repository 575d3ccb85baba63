import importlib
import os
import sys

config = globals()["config"]
params = globals()["lit_config"].params

config.name = "passes"
config.suffixes = [".cl", ".ll", ".test"]
sys.path.append(os.path.dirname(__file__))
config.test_format = importlib.import_module("switching_off").WithAndWithoutItsPass()
config.test_exec_root = os.path.join(params["build"], "tests", "jit", "passes")
config.environment["PATH"] = os.pathsep.join([params["build"], params["llvm_tools"], os.environ["PATH"]])
config.recursiveExpansionLimit = 2
options = "-cl-std=CL3.0 -cruller-verify -I%S/.."
for device, target in {"cpu": "x86-64-v3", "arm": "aarch64", "gen": "gen9", "ptx": "sm_80"}.items():
    config.substitutions.append((f"%{device}", f"cruller-compiler --target {target} --options '{options}' %{{more}}"))
