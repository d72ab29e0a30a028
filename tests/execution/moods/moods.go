package main

import (
	"bytes"
	"fmt"
	"os"
	"time"
)

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

func main() {
	var mood string
	fmt.Scan(&mood)
	switch mood {
	case "AC":
		fmt.Println(depth(100000) - 99978)
	case "RE":
		panic(mood)
	case "TLE":
		for start := time.Now(); time.Since(start) < 20*time.Second; {
		}
	case "MLE":
		fmt.Println(len(bytes.Repeat([]byte{1}, 600<<20)))
	case "OLE":
		for i := 0; i < 300; i++ {
			os.Stdout.Write(make([]byte, 100000))
		}
	}
}
