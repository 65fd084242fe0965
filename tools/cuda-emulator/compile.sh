# Sourced by the scripts that compile the kernels for the CPU, after they set root.

# write_families SOURCES FOLDER writes, for each .cu file, a .cpp file that enrols each kernel of its PTX.
write_families() {
	local source family
	for source in "$1"/*.cu; do
		family=$(basename "$source" .cu)
		{
			printf '#include "simt.h"\n#include "emulator.h"\n#include "%s"\n' "$source"
			sed -n 's/.*\.entry \(.*\)(.*/static bool enrolled_\1 = enrol("\1", \1);/p' "$root/gpu/cuda/ptx/$family.ptx"
		} >"$2/$family.cpp"
	done
}

# compile FLAG... makes an object, in the current folder, of each file named on standard input.
compile() {
	xargs -d '\n' -P "$(nproc)" -n 1 g++ -c -std=c++17 -O1 -fPIC -fvisibility=hidden -ffp-contract=off -fcf-protection=none \
		-Wall -Werror -Wno-unknown-pragmas -I"$root/tools/cuda-emulator" "$@"
}
