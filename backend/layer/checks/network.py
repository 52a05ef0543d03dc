"""Runs a small network with seeded weights on ncnn's Vulkan kernels, and prints each layer's output.

The only build of ncnn in a registry is its Python module.
"""
import ncnn
import numpy
from numpy.typing import NDArray

# Each layer takes the output of the one before: type, name, parameters, and the numbers of weights and of biases.
LAYERS = [
    ("Convolution", "conv3", "0=16 1=3 4=1 5=1 6=432 9=1", 432, 16),
    ("ConvolutionDepthWise", "depthwise", "0=16 1=3 4=1 5=1 6=144 7=16", 144, 16),
    ("Swish", "swish", "", 0, 0),
    ("Convolution", "winograd", "0=32 1=3 4=1 5=1 6=4608", 4608, 32),
    ("Pooling", "pool", "0=0 1=2 2=2", 0, 0),
    ("Convolution", "conv1", "0=8 1=1 5=1 6=256", 256, 8),
    ("InstanceNorm", "norm", "0=8", 0, 16),
    ("Deconvolution", "deconv", "0=4 1=2 3=2 5=1 6=128", 128, 4),
    ("Interp", "bicubic", "0=3 1=0.5 2=0.5", 0, 0),
    ("GELU", "gelu", "0=1", 0, 0),
    ("Permute", "permute", "0=3", 0, 0),
    ("InnerProduct", "dense", "0=10 1=1 2=2560", 2560, 10),
    ("Softmax", "softmax", "0=0 1=1", 0, 0),
]
random = numpy.random.default_rng(1)


def floats(count: int | tuple[int, ...]) -> NDArray[numpy.float32]:
    return random.uniform(-0.3, 0.3, count).astype(numpy.float32)


with open("network.param", "w") as text, open("network.bin", "wb") as data:
    print(7767517, len(LAYERS) + 1, len(LAYERS) + 1, "Input input 0 1 input", sep="\n", file=text)
    before = "input"
    for kind, name, parameters, weights, plain in LAYERS:
        print(kind, name, 1, 1, before, name, parameters, file=text)
        # Four zero bytes mark weights as 32-bit floats.
        data.write((bytes(4) if weights else b"") + floats(weights).tobytes() + floats(plain).tobytes())
        before = name

image = floats((3, 16, 16))
assert ncnn.get_gpu_count() > 0, "ncnn finds no Vulkan device"
for half in False, True:
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = True
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = half
        assert net.load_param("network.param") == 0 and net.load_model("network.bin") == 0
        for name in (layer[1] for layer in LAYERS):
            with net.create_extractor() as extractor:
                extractor.input("input", ncnn.Mat(image))
                status, output = extractor.extract(name)
                values = numpy.array(output)
            assert status == 0 and numpy.isfinite(values).all() and values.any(), name
            print("f16" if half else "f32", name, *values.flat)
ncnn.destroy_gpu_instance()
