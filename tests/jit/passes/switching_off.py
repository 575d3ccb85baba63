import lit.formats
import lit.Test


class WithAndWithoutItsPass(lit.formats.ShTest):
    """Runs a test as it is, and then with its folder's pass switched off, when it must fail."""

    def execute(self, test, lit_config):
        def run(more):
            return lit.formats.ShTest(extra_substitutions=[("%{more}", more)]).execute(test, lit_config)

        result = run("")
        if result.code != lit.Test.PASS or len(test.path_in_suite) == 1:
            return result
        name = test.path_in_suite[0]
        if run(f"--skip-pass {name}").code == lit.Test.PASS:
            return lit.Test.Result(lit.Test.FAIL, f"It also passes without the pass {name}.")
        return result
