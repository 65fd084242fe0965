# Sourced, after root is set, by the scripts that need the emulator.
. "$root/tools/env.sh"

emulator_sources=$root/tools/cuda-emulator
emulator_flags=(-std=c++20 -O2 -march=native -fPIC -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Werror)

# emulator_headers prints the folder of CUDA 12's cuda.h, whichever the tests are built with.
emulator_headers() {
	local cuda
	cuda=$(cuda_tools) && echo "$cuda/targets/x86_64-linux/include"
}

# build_emulator prints the folder that has libcuda.so.1 and its objects, building them if the sources changed.
build_emulator() (
	set -euo pipefail
	cd "$emulator_sources"
	digest=$({ cat build.sh ./*.h ./*.cpp && g++ -march=native -dM -E -x c++ /dev/null | sort; } | sha256sum | cut -c1-16)
	built=$tool_cache/cuda-emulator/$digest
	mkdir -p "$built"
	exec 9>"$built/lock"
	flock 9
	if [ ! -f "$built/libcuda.so.1" ]; then
		# Recent builds stay, since another checkout may be running on one.
		find "$tool_cache/cuda-emulator" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
		headers=$(emulator_headers)
		basename -s .cpp ./*.cpp | grep -vx replay |
			xargs -P "$(nproc)" -I{} g++ -c "${emulator_flags[@]}" -isystem "$headers" {}.cpp -o "$built/{}.o"
		g++ -shared "$built"/*.o -o "$built/linked"
		mv "$built/linked" "$built/libcuda.so.1"
	fi
	echo "$built"
)

# build_emulator_tests puts the program `tests` in the current folder, with the files that it needs there.
build_emulator_tests() {
	local built cuda headers
	built=$(build_emulator)
	cuda=$(cuda_tools)
	headers=$(emulator_headers)
	ln -s "$cuda/bin/ptxas" ptxas
	"$cuda/bin/nvcc" -I"$headers" -arch=compute_75 -Werror all-warnings -ptx "$emulator_sources/tests/planted.cu" -o planted.ptx
	printf '%s\n' "$emulator_sources"/tests/*.cpp | xargs -d '\n' -P "$(nproc)" -n 1 g++ -c -std=c++20 -Wall -Werror -isystem "$headers"
	g++ ./*.o "$built/libcuda.so.1" -o tests
}
