"""Spack's recipe. It builds the checkout that it lies in."""

from pathlib import Path
from typing import Any

from spack.package import conflicts, depends_on, extends, find_libraries, license, provides, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Tilework(CMakePackage, CudaPackage, ROCmPackage):
    """Fast arrays, and dense and sparse linear algebra on CPUs, GPUs and MPI clusters."""

    git = Path(__file__).resolve().parents[6].as_uri()

    license("Apache-2.0")
    version("0.1.0", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("sycl", default=False, description="Build the SYCL back end")
    variant("mpi", default=True, description="Solve on several ranks, and build libtilework_mpi")
    variant("python", default=False, description="Build the Python package")
    variant("jax", default=False, when="+python", description="Build tilework.jax, and with MPI tilework.mpi")
    variant("asan", default=False, description="Build with the address sanitizer")
    variant(
        "lapack", default=False, when="+shared~asan", description="Build libblas, libcblas, liblapack and liblapacke"
    )
    variant("ilp64", default=False, description="Give the plain names of BLAS, LAPACK and MAGMA 64-bit integers")

    provides("blas", when="+shared~asan")
    provides("lapack", when="+lapack")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("cli11", type="build")
    depends_on("highway@1.0.3:", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("fmt@9:")
    depends_on("zlib-api")
    depends_on("matio")
    depends_on("minizip")
    depends_on("netlib-lapack~shared+pic+lapacke", when="+lapack", type="build")  # For the rare routines.
    depends_on("fortran", when="+lapack", type="build")
    depends_on("cuda@13:", when="+cuda")
    depends_on("hip@5.2:", when="+rocm")
    depends_on("intel-oneapi-compilers@2025.3:", when="+sycl")
    depends_on("mpi@3:", when="+mpi")

    extends("python", when="+python")
    depends_on("python@3.10:", when="+python", type=("build", "link", "run"))
    depends_on("py-nanobind@2.10:", when="+python", type="build")
    depends_on("py-numpy@1.26:", when="+python", type="run")
    depends_on("py-threadpoolctl@3.2:", when="+python", type="run")
    depends_on("py-mpi4py@4.1:", when="+python+mpi", type="run")
    depends_on("py-jax@0.6.2:", when="+jax", type=("build", "run"))

    conflicts("+cuda+rocm", msg="a build has one GPU back end")
    conflicts("+cuda+sycl", msg="a build has one GPU back end")
    conflicts("+rocm+sycl", msg="a build has one GPU back end")
    conflicts("+cuda cuda_arch=none", msg="name the GPUs, as in cuda_arch=90a")
    conflicts("+rocm amdgpu_target=none", msg="name the GPUs, as in amdgpu_target=gfx90a")
    conflicts("+python~shared", msg="the Python modules share one library")
    conflicts("+lapack+ilp64", msg="netlib-lapack has 32-bit integers")
    conflicts("+asan+python", msg="Python would have to load the sanitizer first")
    conflicts("%gcc@:11", msg="Tilework needs g++ 12")
    conflicts("%clang@:15", msg="Tilework needs Clang 16")

    def cmake_args(self) -> list[str]:
        spec = self.spec
        back_ends = {"+cuda": "cuda", "+rocm": "hip", "+sycl": "sycl"}
        options = {
            "BUILD_SHARED_LIBS": spec.satisfies("+shared"),
            "BUILD_TESTING": False,
            "FETCHCONTENT_FULLY_DISCONNECTED": True,
            "TILEWORK_BUILD_PYTHON": spec.satisfies("+python"),
            "TILEWORK_GPU": next((name for flag, name in back_ends.items() if spec.satisfies(flag)), "none"),
            "TILEWORK_ILP64": spec.satisfies("+ilp64"),
            "TILEWORK_JAX": spec.satisfies("+jax"),
            "TILEWORK_MPI": spec.satisfies("+mpi"),
            "TILEWORK_SANITIZE": "address" if spec.satisfies("+asan") else "",
        }
        if spec.satisfies("+cuda"):
            options["TILEWORK_NVCC"] = f"{spec['cuda'].prefix}/bin/nvcc"
            options["CMAKE_CUDA_ARCHITECTURES"] = ";".join(spec.variants["cuda_arch"].value)
        if spec.satisfies("+rocm"):
            options["TILEWORK_HIPCC"] = f"{spec['hip'].prefix}/bin/hipcc"
            options["CMAKE_HIP_ARCHITECTURES"] = ";".join(spec.variants["amdgpu_target"].value)
        if spec.satisfies("+sycl"):
            options["TILEWORK_ICPX"] = f"{spec['intel-oneapi-compilers'].prefix}/compiler/latest/bin/icpx"
        if spec.satisfies("+lapack"):
            options["TILEWORK_REFERENCE_LAPACK"] = str(next(Path(spec["netlib-lapack"].prefix).rglob("liblapack.a")))
        if spec.satisfies("+mpi"):
            options["MPI_CXX_COMPILER"] = spec["mpi"].mpicxx
        if spec.satisfies("+python"):
            options["Python_EXECUTABLE"] = spec["python"].command.path
        return [self.define(name, value) for name, value in options.items()]

    @property
    def blas_libs(self) -> Any:
        names = ["libblas"] if self.spec.satisfies("+lapack") else ["libtilework_lapack", "libtilework"]
        return find_libraries(names, root=self.prefix, recursive=True)

    @property
    def lapack_libs(self) -> Any:
        return find_libraries(["liblapacke", "liblapack"], root=self.prefix, recursive=True)
