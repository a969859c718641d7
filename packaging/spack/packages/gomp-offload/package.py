# The Spack package, which builds the checkout that holds it:
#
#   spack repo add packaging/spack && spack install gomp-offload

from pathlib import Path

from spack.package import *


class GompOffload(AutotoolsPackage):
    """A GPU runtime for programs built by gcc -fopenmp or -fopenacc.  It replaces
    libgomp's NVIDIA and AMD plugins and its device layer."""

    git = (Path(__file__).resolve().parent / "../../../..").resolve().as_uri()

    license("GPL-3.0-or-later WITH GCC-exception-3.1")

    version("main", branch="main")

    variant("rocm", default=False, description="Build the plugin for AMD GPUs")

    requires("platform=linux")
    requires("%gcc@13:", msg="gomp-offload is built by GCC 13 or later")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("autoconf", type="build")
    depends_on("automake@1.16:", type="build")
    # Spack runs autoreconf only if it has this too.
    depends_on("libtool", type="build")
    depends_on("elfutils")
    depends_on("hsa-rocr-dev@6:", when="+rocm")
    depends_on("libdrm", when="+rocm")

    def configure_args(self):
        return ["--with-hsa" if self.spec.satisfies("+rocm") else "--without-hsa"]
