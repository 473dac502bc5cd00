using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;

namespace Heaproot.Testing;

/// <summary>Runs the binary that the package brings.</summary>
internal static class HeaprootProgram
{
    private const int PrSetPtracer = 0x59616d61;
    private static readonly Lazy<string> s_path = new(Locate);

    /// <summary>The <c>result</c> of a complete answer.</summary>
    public static JsonElement Run(params string[] arguments)
    {
        var start = new ProcessStartInfo(s_path.Value)
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            StandardOutputEncoding = Encoding.UTF8,
            CreateNoWindow = true,
        };
        foreach (string word in arguments.Concat(["--format", "json", "--quiet", "--managed-only"]))
            start.ArgumentList.Add(word);

        string output = "";
        string errors;
        try
        {
            using Process process = Process.Start(start)!;
            // On a thread of its own, because tests may have taken all those of the pool.
            var reader = new Thread(() => output = process.StandardOutput.ReadToEnd());
            reader.Start();
            errors = process.StandardError.ReadToEnd();
            reader.Join();
            process.WaitForExit();
        }
        catch (Win32Exception error)
        {
            throw new LeakInconclusiveException($"Cannot start {start.FileName}: {error.Message}");
        }

        JsonElement answer = JsonSerializer.Deserialize<JsonElement>(output.StartsWith('{') ? output : "{}");
        if (!answer.TryGetProperty("complete", out JsonElement complete) || !complete.GetBoolean())
            throw new LeakInconclusiveException($"heaproot cannot read all of this process's heap.\n{errors}");
        return answer.GetProperty("result");
    }

    /// <summary>Under Yama's ptrace_scope 1 a child may read its parent only by leave. This gives it to our own children.</summary>
    public static void AllowReadingThisProcess()
    {
        if (OperatingSystem.IsLinux()) _ = prctl(PrSetPtracer, Environment.ProcessId, 0, 0, 0);
    }

    private static string Locate()
    {
        if (Environment.GetEnvironmentVariable("HEAPROOT_PATH") is { Length: > 0 } chosen) return chosen;
        string system = OperatingSystem.IsWindows() ? "win" : OperatingSystem.IsLinux() ? "linux" : "other";
        string platform = $"{system}-{RuntimeInformation.OSArchitecture.ToString().ToLowerInvariant()}";
        string name = OperatingSystem.IsWindows() ? "heaproot.exe" : "heaproot";
        string? path = new[] { AppContext.BaseDirectory, Path.GetDirectoryName(typeof(LeakAssert).Assembly.Location) ?? "" }
            .SelectMany(folder => new[] { Path.Combine(folder, "runtimes", platform, "native", name), Path.Combine(folder, name) })
            .FirstOrDefault(File.Exists);
        if (path is null)
        {
            throw new LeakInconclusiveException(
                $"Heaproot.Testing has no binary for {RuntimeInformation.RuntimeIdentifier}. It has them for Linux on x64 " +
                "and arm64, and for Windows on x64. HEAPROOT_PATH can name another.");
        }
        // A package does not record that a file is executable.
        if (OperatingSystem.IsLinux()) _ = chmod(path, Convert.ToUInt32("755", 8));
        return path;
    }

    [DllImport("libc")]
    private static extern int prctl(int option, nint second, nint third, nint fourth, nint fifth);

    [DllImport("libc")]
    private static extern int chmod([MarshalAs(UnmanagedType.LPUTF8Str)] string path, uint mode);
}
