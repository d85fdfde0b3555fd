//! Prints how many 512-bit logic instructions a core does in a nanosecond, from registers alone.

#[cfg(target_arch = "x86_64")]
fn main() {
    const ROUNDS: u64 = 1 << 20;
    const CHAINS: u64 = 15;
    assert!(is_x86_feature_detected!("avx512f"), "no AVX-512");
    let rate = |_| {
        let start = std::time::Instant::now();
        // SAFETY: AVX-512 was detected, and the loop changes only the registers that it declares.
        unsafe {
            std::arch::asm!(
                "2:",
                ".irp chain, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
                "vpternlogq zmm\\chain, zmm0, zmm16, 0x96",
                ".endr",
                "dec rax",
                "jnz 2b",
                inout("rax") ROUNDS => _,
                clobber_abi("C"),
            );
        }
        (ROUNDS * CHAINS) as f64 / start.elapsed().as_nanos() as f64
    };
    println!("{}", (0..30).map(rate).fold(0.0, f64::max));
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    panic!("no AVX-512");
}
