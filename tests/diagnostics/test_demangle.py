import pytest

from nvwrap.diagnostics import demangle as module
from nvwrap.diagnostics.demangle import demangle


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("Entry function '_Z1kIiEvPT_' and '_Z1fv'", "Entry function 'void k<int>(int*)' and 'f()'"),
        ("_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()() const"),
        ("_ZN12_GLOBAL__N_11kEv", "(anonymous namespace)::k()"),
        ("_ZN34_INTERNAL_1234abcd_4_k_cu_5678abcd1fEv", "f()"),
        ("__nv_static_25__1234abcd_4_k_cu_5678abcd__Z1kv", "k()"),
        ("__nv_static_25__1234abcd_4_k_cu_5678abcd_table", "table"),
        ("__device_stub__Z1kv", "k()"),
    ],
)
def test_names(text, readable):
    assert demangle(text) == readable


@pytest.mark.parametrize("text", ["_Zork", "SIZE_Z1kv", "_Z", "_Z1f" + "P" * 3000 + "!", "__nv_static_99_"])
def test_what_is_no_name_stays(text):
    assert demangle(text) == text


def test_without_libstdcxx(monkeypatch):
    monkeypatch.setattr(module, "_native_demangler", lambda: None)
    assert demangle("_Z5otherIfEvPT_ _ZZ5otherENKUlvE_clEv") == "void other<float>(float*) _ZZ5otherENKUlvE_clEv"
