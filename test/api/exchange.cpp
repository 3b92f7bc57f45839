// NumPy's files, and DLPack.
#include "check.hpp"

#include <anylane/npy.hpp>

#ifdef WITH_DLPACK
#include <anylane/interop/dlpack.hpp>
#endif

int main() {
    const al::Queue queue{al::default_device()};
    auto x = al::upload(queue, {1.f, 2.f, 3.f, 4.f, 5.f, 6.f}, {2, 3});

    const std::filesystem::path path = "api " + queue.device().name() + ".npy";
    al::save_npy(path, x);
    CHECK(has(al::download(al::load_npy<double, 2>(queue, path)), {1, 2, 3, 4, 5, 6}));
    CHECK(throws([&] { al::load_npy<int, 2>(queue, path); }));
    al::save_npy(queue, path, al::transpose(x));
    CHECK(has(al::download(al::load_npy<float, 2>(queue, path)), {1, 4, 2, 5, 3, 6}));
    al::save_npy(path, 2.5);
    CHECK(has(al::download(al::load_npy<double>(queue, path)), {2.5}));
    std::filesystem::remove(path);

#ifdef WITH_DLPACK
    const al::DlpackStream stream = al::dlpack_stream(queue);
    DLManagedTensorVersioned* const tensor = al::to_dlpack(al::transpose(x), stream);
    CHECK(tensor->dl_tensor.device.device_type == al::dlpack_device(x).device_type);
    const al::Strided<float, 2> view = al::from_dlpack<float, 2>(queue, tensor->dl_tensor);
    CHECK(view.data() == x.data());
    const al::Subarray<float, 2> shared = al::from_dlpack<float, 2>(queue, tensor);
    CHECK(has(al::download(shared), {1, 4, 2, 5, 3, 6}));

    auto* const unversioned = al::to_dlpack<DLManagedTensor>(queue, x.view());
    CHECK(has(al::download(al::from_dlpack<float, 2>(queue, unversioned)), {1, 2, 3, 4, 5, 6}));
    queue.wait();
#endif
}
