"""What holds for every layer operator of gridkeel.torch."""

import inspect
import re

import pytest
from layer_table import (
    CASES,
    FIRST_CASES,
    F,
    assert_rounded_from,
    check,
    exactly,
    gkt,
    gradient_for,
    leaves,
    torch,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch", "ignore:.*(batchmean|padding='same')")
every_case = pytest.mark.parametrize("case", CASES, ids=repr)
every_operator = pytest.mark.parametrize("case", FIRST_CASES, ids=lambda case: case.name)
short_types = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)


def sliced(tensor):
    return torch.stack([tensor, -tensor, tensor], -1)[..., 2]


def reversed_axes(tensor):
    order = tuple(reversed(range(tensor.ndim)))
    return tensor.permute(order).contiguous().permute(order)


def expanded(tensor):
    return tensor[:1].expand(tensor.shape) if tensor.ndim else tensor


def test_the_table_has_every_operator():
    others = {"attention", "linear", "lora_linear", "rope", "quantize", "dequantize"}
    assert {case.name for case in CASES} == set(gkt.__all__) - others


@every_case
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_the_result_and_its_gradients(case, device, dtype):
    found = check(case, case.arguments(device, dtype))
    assert found.dtype == dtype and found.device.type == device


@every_operator
@pytest.mark.parametrize("lay_out", [sliced, reversed_axes, expanded])
def test_inputs_and_gradients_of_any_layout(case, device, lay_out):
    check(case, case.arguments(device, lay_out=lay_out), lay_out=lay_out)


@every_operator
def test_each_input_alone_can_need_a_gradient(case, device):
    for chosen in leaves(case.arguments(device)):
        arguments = case.arguments(device)
        for name, leaf in leaves(arguments).items():
            leaf.requires_grad_(name == chosen)
        check(case, arguments)


@every_operator
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_nothing_is_recorded_without_gradients(case, device, mode):
    arguments = case.arguments(device)
    exact = case.theirs(**{name: exactly(each) for name, each in arguments.items()})
    with mode():
        found = case.ours(**arguments)
    assert not found.requires_grad
    assert_rounded_from(found, exact)


@every_operator
def test_a_result_can_be_changed_in_place(case, device):
    arguments = case.arguments(device)
    if "softmax" not in case.name:
        check(case, arguments, lambda **given: case.ours(**given).mul_(2).div_(2))
        return
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):  # As in PyTorch.
        case.ours(**arguments).mul_(2).sum().backward()


@every_operator
def test_double_backward_raises(case, device):
    arguments = case.arguments(device)
    found, first = case.ours(**arguments), next(iter(leaves(arguments).values()))
    (gradient,) = torch.autograd.grad(found.square().sum(), first, create_graph=True)
    with pytest.raises(NotImplementedError, match=f"gridkeel.torch.{case.name} has no double backward"):
        gradient.square().sum().backward()


@every_operator
def test_a_compiled_call_gives_the_same_gradients(case, device):
    torch.compiler.reset()
    compiled = torch.compile(lambda **arguments: 2 * case.ours(**arguments) / 2, backend="aot_eager")
    check(case, case.arguments(device), compiled)


@every_operator
def test_checkpointing_gives_the_same_gradients(case, device):
    if case.name == "spectral_norm":  # It would iterate again.
        case = next(each for each in CASES if each.given.get("n_power_iterations") == 0)
    checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint
    check(case, case.arguments(device), lambda **given: checkpoint(case.ours, use_reentrant=False, **given))


@every_operator
@short_types
@pytest.mark.parametrize("is_narrow", [False, True])
def test_autocast_gives_pytorchs_types(case, device, dtype, is_narrow):
    given = dtype if is_narrow else torch.float32
    computed = result = given
    if re.search("conv|linear", case.name):
        computed = result = dtype
    if device == "cuda" and re.search("soft|(layer|rms|group)_norm", case.name):
        computed = result = torch.float32
    if re.search("loss|div|distance|entropy", case.name):
        result = torch.float32
    arguments, others = case.arguments(device, given), case.arguments(device, given)
    with torch.autocast(device, dtype):
        found = case.ours(**arguments)
        # Older releases leave rms_norm alone, and the CPU widens pooling along three axes.
        if case.theirs is getattr(F, case.name, None) and not re.search("rms|pool3d", case.name):
            assert case.theirs(**others).dtype == result
    assert found.dtype == result
    expected = case.ours(**others | {name: leaf.to(computed) for name, leaf in leaves(others).items()})
    assert torch.equal(found.to(computed), expected)
    gradient = gradient_for(expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, list(leaves(arguments).values()), gradient.to(result)),
        torch.autograd.grad(expected, list(leaves(others).values()), gradient),
        rtol=0,
        atol=0,
    )


def signature_of(function):
    """That of a built-in function is its docstring's first line."""
    if inspect.isfunction(function) and "args" not in inspect.signature(function).parameters:
        return inspect.signature(function)
    arguments = re.search(r"\((.*)\)", function.__doc__)[1]
    return inspect.signature(eval(f"lambda {arguments}: None"))


@pytest.mark.parametrize("name", [name for name in gkt.__all__ if hasattr(F, name) or name in ("add", "mul")])
def test_the_arguments_are_pytorchs(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in signature_of(function).parameters.values()]
        for function in (getattr(gkt, name), getattr(F, name, None) or getattr(torch, name))
    )
    assert [each for each in ours if each[0] != "logit_bytes"] == theirs
