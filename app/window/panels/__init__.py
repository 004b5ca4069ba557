"""What ImGui draws. Panels read the editor and call it; they keep only what concerns their own look."""
