use std::time::Instant;

fn depth(n: u32) -> u32 {
    let frame = [1u8; 200];
    if n == 0 { 0 } else { depth(n - 1) + unsafe { std::ptr::read_volatile(&frame) }[0] as u32 }
}

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let (mood, start) = (line.trim(), Instant::now());
    assert!(mood != "RE");
    while mood == "TLE" && start.elapsed().as_secs() < 20 {}
    let held = vec![1u8; if mood == "MLE" { 600 << 20 } else { 1 }];
    for _ in 0..(if mood == "OLE" { 300 } else { 0 }) {
        println!("{}", "x".repeat(100000));
    }
    let last = unsafe { std::ptr::read_volatile(&held[held.len() - 1]) } as u32;
    println!("{}", if mood == "AC" { depth(100000) - 99978 } else { last });
}
